#pragma once

#include "csa/connection.h"
#include "csa/thinker.h"

namespace tokin::csa {

// From the server's START to its last word. It adds each move and then any outcome to the summary's record, and calls
// `on_change` when that cannot delay a move. With `sends_scores`, floodgate's comment follows each own move.
void play_game(Connection& connection, Thinker& thinker, Summary& summary, bool sends_scores,
               const std::function<void()>& on_change);

}  // namespace tokin::csa
