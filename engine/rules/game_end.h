#pragma once

#include <optional>

#include "engine/rules/declaration.h"
#include "engine/rules/game.h"

namespace tokin {

// For games without players, such as self-play: a side that can declare a win is taken to do so.
inline std::optional<Outcome> outcome_with_declaration(const Game& game, int max_moves) {
  if (const std::optional<Outcome> outcome = game.outcome(max_moves)) return outcome;
  if (can_declare_win(game.position())) return Outcome{win_for(game.position().mover()), Ending::kDeclaration};
  return std::nullopt;
}

}  // namespace tokin
