#pragma once

#include "engine/rules/move.h"

// YaneuraOu's 16 bits for a move, as psv files and .ybb books hold them.
namespace tokin {

constexpr int kYaneuraOuDrop = 1 << 14;
constexpr int kYaneuraOuPromotion = 1 << 15;

constexpr int to_yaneuraou_move(Move move) {
  if (move.is_drop()) return move.to() | move.dropped() << 7 | kYaneuraOuDrop;
  return move.to() | move.from() << 7 | (move.promotes() ? kYaneuraOuPromotion : 0);
}

// The move may be illegal.
inline Move from_yaneuraou_move(int bits) {
  const Square to = bits & 127;
  const Square from = bits >> 7 & 127;
  const bool promotes = (bits & kYaneuraOuPromotion) != 0;
  if ((bits & kYaneuraOuDrop) == 0) return from < kSquareCount ? Move::board(from, to, promotes) : Move{};
  return from >= kPawn && from <= kGold && !promotes ? Move::drop(static_cast<PieceType>(from), to) : Move{};
}

}  // namespace tokin
