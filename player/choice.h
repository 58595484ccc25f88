#pragma once

#include <random>
#include <span>

#include "mcts/root_move.h"
#include "player/options.h"

// What to do once the search has ranked the moves, best first.
namespace tokin::player {

// Up to Random_Ply, draws one of the nearly best moves and puts it first.
void vary_opening(std::span<mcts::RootMove> root_moves, int move_number, const VarietySettings& settings,
                  std::mt19937_64& random);

bool should_resign(const Game& game, const mcts::RootMove& best, const PlaySettings& settings);

}  // namespace tokin::player
