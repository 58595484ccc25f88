#pragma once

#include <nlohmann/json.hpp>

#include "match/folder.h"

namespace tokin::match {

// tournament.json, which numbers the engines as they first entered, and the games of numbers 1 and 2 in games/1-2/.
// Engines are recognised by their names. So a later command may add some, leave some out, or order them otherwise.
class TournamentFolder final : public Folder {
 public:
  // Creates the folder, or opens it to resume. Throws Error if it is in use or has games played under other settings.
  explicit TournamentFolder(const Settings& settings);

  // The one that entered first is the pair's first engine.
  Pair pair_of(int one, int other) const;
  std::filesystem::path games_folder(Pair pair) const override;

 private:
  // By number.
  std::map<int, int> count_games() const;
  void restore(const Json& stored, std::map<int, int> games);
  Json note() const override;

  // Of every engine that ever entered, by number from 1.
  Json entries_ = Json::array();
  // By engine.
  std::vector<int> numbers_;
};

}  // namespace tokin::match
