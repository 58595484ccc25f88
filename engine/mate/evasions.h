#pragma once

#include "engine/rules/legality.h"
#include "engine/rules/movegen.h"

namespace tokin::mate {

// Offers the legal moves of a side in check to `accept`, one at a time, until it returns true. The likeliest escapes
// come first: captures of the checker, king moves, blocks by a move, and then drops, a square at a time from the king.
template <class Accept>
bool any_evasion(const Position& position, Accept accept) {
  const Color us = position.mover();
  const Square king = position.king_square(us);
  const Bitboard occupied = position.occupied();
  const Bitboard checkers = position.checkers();

  const auto any_king_move = [&](Bitboard targets) {
    while (targets) {
      const Square to = targets.pop();
      if (king_is_safe_on(position, us, to, occupied) && accept(Move::board(king, to))) return true;
    }
    return false;
  };
  const auto any_move_to = [&](Square to) {
    Bitboard pieces = position.attackers(us, to, occupied).without(Bitboard::of(king));
    // A pinned piece never answers a check: its line and the checker's meet only at the king.
    if (pieces) pieces = pieces.without(position.king_shields(us));
    while (pieces) {
      const Square from = pieces.pop();
      const PieceType type = type_of(position.piece_on(from));
      if (may_promote(us, type, from, to) && accept(Move::board(from, to, true))) return true;
      if (may_stand_on(us, type, to) && accept(Move::board(from, to))) return true;
    }
    return false;
  };

  const Bitboard flights = king_attacks(king).without(position.pieces(us));
  if (checkers.more_than_one()) return any_king_move(flights);
  const Square checker = checkers.first();
  if (any_king_move(flights & checkers) || any_move_to(checker) || any_king_move(flights.without(checkers))) {
    return true;
  }

  const int gap = between(king, checker).count();
  const int step = (checker - king) / (gap + 1);
  for (int distance = 1; distance <= gap; ++distance) {
    if (any_move_to(king + distance * step)) return true;
  }
  for (int distance = 1; distance <= gap; ++distance) {
    for (const PieceType type : kHandOrder) {
      const Move drop = Move::drop(type, king + distance * step);
      if (position.hand(us).has(type) && is_legal(position, drop) && accept(drop)) return true;
    }
  }
  return false;
}

inline bool is_block(const Position& checked, Move evasion) {
  return evasion.from() != checked.king_square(checked.mover()) && !checked.checkers().has(evasion.to());
}

// The mover must be in check.
inline bool has_evasion(const Position& position) {
  return any_evasion(position, [](Move) { return true; });
}

}  // namespace tokin::mate
