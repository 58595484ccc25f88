#pragma once

#include <span>

#include "app/json.h"
#include "app/thinker.h"

// A marked move of a review, to be played again. The functions take the review's page data.
namespace tokin::app {

// For both sides, each with `id`, `ply`, `color` and `mark`. The same mistake in two games has one id.
Json puzzles_in(const Json& review);
std::string puzzle_id(const Json& marked_move);

// Whether the user must play the missed mate to its end. For any other puzzle the first move is enough.
bool is_played_to_mate(const Json& marked_move);

struct Judgement {
  enum class Kind : std::uint8_t { kWrong, kGoOn, kSolved };

  Kind kind;
  // The opponent's best play after the move, if it is known.
  std::vector<Move> line;
};

// Judges the last move of `game`, which is the puzzle's first if `is_first_move`. A move that the review did not list
// gets a search of so many playouts.
Judgement judge_attempt(const Json& marked_move, const Game& game, bool is_first_move, Thinker& thinker, int playouts);

}  // namespace tokin::app
