#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "io/file_lock.h"
#include "match/engine_process.h"
#include "match/played_game.h"

namespace tokin::match {

using Json = nlohmann::ordered_json;

constexpr const char* kReportFile = "report.html";

// A match or a tournament on disk, which docs/matches.md describes. A game's CSA file is all that is kept of it, and
// every file appears whole or not at all, so there is no moment at which an interruption can lose or repeat a finished
// game. The two kinds differ in where the games lie, and in the layout of the note: match.json or tournament.json.
class Folder {
 public:
  virtual ~Folder() = default;

  // In ascending order.
  std::vector<int> saved_games(Pair pair) const;
  PlayedGame load(Pair pair, int index) const;
  void save(const PlayedGame& game) const;
  std::filesystem::path game_path(Pair pair, int index) const;
  virtual std::filesystem::path games_folder(Pair pair) const = 0;

  // By engine. One is empty until its engine has run for the first time.
  const std::vector<EngineProfile>& profiles() const { return profiles_; }
  // Throws Error if the engine's saved games were played by another program or network. An upgrade of Tokin, with its
  // own network, is allowed.
  void check_same_engine(int engine, const EngineProfile& profile) const;
  // By engine. Must be called before a game of one of them is saved.
  void save_profiles(const std::map<int, EngineProfile>& profiles);

  void save_report(std::string_view page) const;

 protected:
  // Creates the folder or opens it. `kind` is "match" or "tournament". Throws Error if it is in use or of another kind.
  Folder(const Settings& settings, std::string kind);

  // Hands the stored note to `read` if there are games, and otherwise leaves everything free to change.
  void resume(bool has_games, const std::function<void(const Json& note)>& read) const;
  // Throws Error if they differ. `flag_of` turns a condition's name into what the user typed for it.
  void check_conditions(Json stored, const Json& wanted,
                        const std::function<std::string(const std::string&)>& flag_of) const;
  // The engine has played `games` of the saved games.
  void restore_profile(int engine, const Json& stored, int games);
  Json profile_json(int engine) const;
  const Settings& settings() const { return settings_; }

 private:
  // What the note has beside its version and the name of the openings.
  virtual Json note() const = 0;
  std::filesystem::path note_path() const { return settings_.folder / (kind_ + ".json"); }

  const Settings& settings_;
  std::string kind_;
  std::unique_ptr<FileLock> lock_;
  // By engine.
  std::vector<EngineProfile> profiles_;
  std::vector<int> earlier_games_;
};

// The numbers, from 0, of the games in one pair's folder, in ascending order.
std::vector<int> games_in(const std::filesystem::path& folder);

// The settings that decide the games, by the names of their flags. Nothing resumes unless they are the same.
Json common_conditions(const Settings& settings);
Json engine_conditions(const EngineSettings& engine);

}  // namespace tokin::match
