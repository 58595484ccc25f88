#pragma once

#include <vector>

#include "engine/rules/game.h"
#include "match/settings.h"

namespace tokin::match {

// Which opening each game starts from. That depends on the seed but not on the number of games, so a match can grow.
class Pairings {
 public:
  explicit Pairings(const Settings& settings);

  const Game& opening_of(int game) const { return openings_[game / 2 % openings_.size()]; }

 private:
  std::vector<Game> openings_;
};

}  // namespace tokin::match
