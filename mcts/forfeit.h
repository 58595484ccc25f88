#pragma once

#include "engine/rules/game.h"
#include "mcts/verdict.h"

namespace tokin::mcts {

// A proven loss if `move` completes its side's perpetual check, or lets the opponent's reply complete it. Else open.
Verdict forfeit_by_perpetual_check(const Game& game, Move move, int move_limit);

}  // namespace tokin::mcts
