#pragma once

#include "engine/rules/position.h"

namespace tokin::mate {

// How the side to move attacks the squares next to the other king.
struct KingRing {
  // The other side must have a king.
  explicit KingRing(const Position& position);

  // Where the king could step now.
  Bitboard open;
  // The squares next to the king that none of our pieces attacks, and those that at most one does.
  Bitboard unattacked;
  Bitboard unsupported;
  // Includes each of our pieces that would, by moving, uncover an attack on the king or next to it.
  Bitboard screens;
};

}  // namespace tokin::mate
