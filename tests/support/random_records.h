#pragma once

#include "engine/formats/record.h"
#include "tests/support/random_games.h"

namespace tokin::test {

// A random game with a score and a time for every move, won by Black.
inline GameRecord random_record(unsigned seed, int max_plies) {
  std::mt19937 random(seed);
  GameRecord record;
  const Game game = random_game(seed, max_plies);
  for (const Move move : game.moves()) {
    record.moves.push_back(
        {.move = move, .score = static_cast<int>(random() % 4001) - 2000, .milliseconds = random() % 5000});
  }
  record.outcome = {Result::kBlackWins, Ending::kUnknown};
  return record;
}

}  // namespace tokin::test
