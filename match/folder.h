#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "io/file_lock.h"
#include "match/engine_process.h"
#include "match/played_game.h"

namespace tokin::match {

using Json = nlohmann::ordered_json;

constexpr const char* kReportFile = "report.html";

// A match on disk, which docs/matches.md describes. A game's CSA file is all that is kept of it, and every file appears
// whole or not at all, so there is no moment at which an interruption can lose or repeat a finished game.
class MatchFolder {
 public:
  static constexpr int kVersion = 1;

  // Creates the folder, or opens it to resume. Throws Error if it is in use or has games played under other settings.
  explicit MatchFolder(const Settings& settings);

  // In ascending order.
  std::vector<int> saved_games() const;
  PlayedGame load(int index) const;
  void save(const PlayedGame& game) const;

  // By side. Empty until the engines have run for the first time.
  const std::array<EngineProfile, 2>& profiles() const { return profiles_; }
  // Throws Error if the folder's games were played by other programs or networks. An upgrade of Tokin, with its own
  // network, is allowed.
  void check_same_engines(const std::array<EngineProfile, 2>& profiles) const;
  // Must be called before the first game is saved.
  void save_profiles(const std::array<EngineProfile, 2>& profiles);

  void save_report(std::string_view page) const;
  std::filesystem::path game_path(int index) const;

 private:
  void resume();

  const Settings& settings_;
  std::unique_ptr<FileLock> lock_;
  std::array<EngineProfile, 2> profiles_;
};

// The settings that decide the games, by the names of their flags. A match resumes only if they are the same.
Json conditions_of(const Settings& settings);

}  // namespace tokin::match
