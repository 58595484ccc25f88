#include "measure/duel_summary.h"

#include <algorithm>

namespace tokin::measure {

DuelSummary summarize(std::span<const DuelGame> games) {
  Scoreboard scoreboard;
  for (const DuelGame& game : games) scoreboard.add(game.number, game.points);
  const auto playouts_per_move = [&](int side) {
    std::int64_t moves = 0;
    std::int64_t playouts = 0;
    for (const DuelGame& game : games) {
      moves += game.moves[side];
      playouts += game.playouts[side];
    }
    return static_cast<double>(playouts) / static_cast<double>(std::max<std::int64_t>(1, moves));
  };
  return {scoreboard.total(), scoreboard.strength(), {playouts_per_move(0), playouts_per_move(1)}};
}

}  // namespace tokin::measure
