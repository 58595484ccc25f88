#pragma once

#include "engine/rules/position.h"

namespace tokin {

// How far one side is from winning by declaration under the 27-point rule.
struct EnteringKing {
  bool king_in_zone;
  // Negative once the side is past the requirement.
  int pieces_lacking;
  int points_lacking;
};

EnteringKing entering_king(const Position& position, Color color);

bool can_declare_win(const Position& position);

}  // namespace tokin
