#pragma once

#include <functional>

#include "mcts/search_pool.h"
#include "review/review.h"

namespace tokin::review {

// A position of a game, or one move away from it.
struct Question {
  const GameRecord* record;
  std::size_t ply;
  // Played after the game's first `ply` moves, unless it is Move{}.
  Move departure;
  Assessment* answer;

  Game game() const;
};

// Hears which share of the work is done, and returns false to end it with an Error.
using KeepGoing = std::function<bool(double share)>;

// Fills in the answers: by the rules, else by the mate solver, else by a search from an empty tree. They depend on
// nothing but the question and the settings.
void assess(mcts::SearchPool& pool, const mcts::Settings& settings, int playouts, std::span<const Question> questions,
            const KeepGoing& keep_going);

// Whether the solver shows that the move gives up every mate by checks.
bool spoils_mate(const Game& game, Move move);

}  // namespace tokin::review
