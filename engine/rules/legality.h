#pragma once

#include "engine/rules/position.h"

// The rules that the generators of all moves, of checks and of evasions share.
namespace tokin {

// Where the check could be blocked. The mover must be in check.
inline Bitboard blocking_squares(const Position& position) {
  const Bitboard checkers = position.checkers();
  return checkers.more_than_one() ? Bitboard{} : between(position.king_square(position.mover()), checkers.first());
}

// Where a piece other than the king may land: anywhere, or on whatever answers the check.
inline Bitboard check_answers(const Position& position) {
  const Bitboard checkers = position.checkers();
  if (!checkers) return Bitboard::all();
  return checkers.more_than_one() ? Bitboard{} : blocking_squares(position) | checkers;
}

// The king is taken off `occupied` first, as it does not block a slider's line once it has moved.
inline bool king_is_safe_on(const Position& position, Color color, Square to, Bitboard occupied) {
  return !position.attackers(opponent(color), to, occupied ^ Bitboard::of(position.king_square(color)));
}

constexpr bool may_promote(Color color, PieceType type, Square from, Square to) {
  return can_promote(type) && (promotion_zone(color).has(from) || promotion_zone(color).has(to));
}

// Whether the piece keeps all its moves when it promotes.
constexpr bool only_gains_by_promoting(PieceType type) { return type == kPawn || type == kBishop || type == kRook; }

// Whether the piece could ever move on from there.
constexpr bool may_stand_on(Color color, PieceType type, Square square) {
  return ranks_ahead(color, square) >= dead_ranks(type);
}

}  // namespace tokin
