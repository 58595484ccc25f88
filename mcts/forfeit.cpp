#include "mcts/forfeit.h"

#include "engine/rules/movegen.h"

namespace tokin::mcts {

Verdict forfeit_by_perpetual_check(const Game& game, Move move, int move_limit) {
  if (!game.position().after(move).in_check()) return {};
  const Outcome forfeit{win_for(opponent(game.position().mover())), Ending::kPerpetualCheck};
  Game checked = game;
  checked.play(move);
  if (const std::optional<Outcome> outcome = checked.outcome(move_limit)) {
    return *outcome == forfeit ? Verdict::proven(Verdict::kLoss, 1) : Verdict();
  }
  for (const Move reply : legal_moves(checked.position())) {
    Game evaded = checked;
    evaded.play(reply);
    if (evaded.outcome(move_limit) == forfeit) return Verdict::proven(Verdict::kLoss, 2);
  }
  return {};
}

}  // namespace tokin::mcts
