#pragma once

#include "csa/connection.h"
#include "csa/thinker.h"

namespace tokin::csa {

struct GameOptions {
  // Whether floodgate's comment follows each own move.
  bool sends_scores = true;
  // Called after the record has grown, at a moment when that cannot delay a move.
  std::function<void()> on_change;
  std::function<bool()> should_abandon;
};

// Plays from the server's START to its verdict, and adds each move and then any outcome to the summary's record.
// Throws Error if the connection fails, or the server is still silent when both clocks must have run out.
void play_game(Connection& connection, Thinker& thinker, Summary& summary, const GameOptions& options);

}  // namespace tokin::csa
