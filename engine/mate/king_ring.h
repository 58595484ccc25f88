#pragma once

#include "engine/rules/position.h"

namespace tokin::mate {

// How the side to move bears on the squares next to the other king.
struct KingRing {
  // The other side must have a king.
  explicit KingRing(const Position& position);

  // Where the king could step now.
  Bitboard open;
  // Those squares that fewer than one, and fewer than two, of our pieces attack.
  Bitboard unattacked;
  Bitboard unsupported;
  // Among others, each of our pieces that uncovers an attack on the king or next to it by moving.
  Bitboard screens;
};

}  // namespace tokin::mate
