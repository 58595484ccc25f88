#pragma once

#include <functional>

#include "mcts/search_pool.h"
#include "review/mates.h"
#include "review/review.h"

namespace tokin::review {

// A position of a game, or one move away from it.
struct Question {
  const GameRecord* record;
  std::size_t ply;
  // Played after the game's first `ply` moves, unless it is Move{}.
  Move departure;
  Assessment* answer;
  int playouts = 0;
  Effort mate_effort = Effort::kQuick;
  // Asks only whether the side to move is mated by force. The answer has `is_lost`, and if so, its line.
  bool asks_if_mated = false;
  // Asks for the best move but these, and leaves out the mate solver. If there is no other, the answer has `is_lost`.
  std::vector<Move> excluded;
  // For loss_of(), which decides what the answer's `good_moves` are.
  float first_value = 0.5F;

  Game game() const;
};

// Is told what share of the work is done. Returning false ends the work.
using KeepGoing = std::function<bool(double share)>;

// Fills in the answers: by the rules, else by the mate solver, else by a search from an empty tree. They depend on
// nothing but the question and the settings. Only the calling thread writes them, so `keep_going` may read those that
// have arrived. Returns false if it was stopped.
bool assess(mcts::SearchPool& pool, const mcts::Settings& settings, std::span<const Question> questions,
            const KeepGoing& keep_going);

}  // namespace tokin::review
