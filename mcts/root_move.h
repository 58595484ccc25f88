#pragma once

#include <span>

#include "engine/rules/move.h"
#include "mcts/settings.h"
#include "mcts/verdict.h"

namespace tokin::mcts {

// A move at the root, from the mover's view.
struct RootMove {
  Move move;
  std::uint32_t visits;
  float value;
  Verdict verdict;
};

// Visits lag behind values: a move that was found to be better takes long to overtake. So among the well-visited moves,
// the one whose value has the highest lower confidence bound comes to the front. They are in ranks_before() order.
void put_choice_first(std::span<RootMove> root_moves, const Settings& settings);

// Whether the search extension would search on. `root_moves` are best first.
bool is_close_race(std::span<const RootMove> root_moves, const Settings& settings);

}  // namespace tokin::mcts
