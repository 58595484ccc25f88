#pragma once

#include <array>
#include <functional>
#include <vector>

#include "mcts/search_pool.h"
#include "mcts/skill.h"

// Games between two of Tokin's own searches, thousands at once, with no clock.
namespace tokin::measure {

struct DuelPlayer {
  // A Batch_Growth of 0 means one leaf at a time.
  mcts::Settings settings;
  int playouts = 0;
  // Which of the pool's evaluators.
  int network = 0;
  int skill_level = mcts::kFullSkill;
};

// For two games, in which the first player is Black and then White.
struct DuelPairing {
  Game opening;
  std::array<DuelPlayer, 2> players;
};

struct DuelRules {
  int games = 1000;
  int resign_threshold = 80;
  int max_moves = 320;

  template <class Visit>
  void declare(Visit&& visit) {
    visit("Games", games, 2, 10'000'000, "How many games to play; each opening is played with both colours.");
    visit("Resign_Threshold", resign_threshold, 0, 500, "Resign below this winning chance, per mille.");
    visit("Max_Moves", max_moves, 1, 10'000, "The game is drawn once this move number is played.");
  }
};

struct DuelGame {
  int number;
  // Of the first player.
  float points = 0;
  // By player. Searches that ended early with a proof are not counted.
  std::array<std::int64_t, 2> moves{};
  std::array<std::int64_t, 2> playouts{};
};

// `pairing_of` is called on any thread, with a pair's number. `keep_going` is given the number of finished games.
// Returns the finished games by number; throws Error if there is none.
std::vector<DuelGame> play_duel(mcts::SearchPool& pool, const DuelRules& rules,
                                const std::function<DuelPairing(int)>& pairing_of,
                                const std::function<bool(int)>& keep_going);

}  // namespace tokin::measure
