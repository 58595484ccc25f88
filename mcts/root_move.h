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

// Of the well-visited moves, brings the one whose value has the highest lower confidence bound to the front: a move
// that is found to be better late takes long to catch up in visits. `root_moves` are in ranks_before() order.
void put_choice_first(std::span<RootMove> root_moves, const Settings& settings);

// Whether the search extension would search on. `root_moves` are best first.
bool is_close_race(std::span<const RootMove> root_moves, const Settings& settings);

}  // namespace tokin::mcts
