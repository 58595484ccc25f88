#pragma once

#include <algorithm>

#include "engine/rules/legality.h"

// Which hands of the attacker a result holds for. Whatever the attacker holds more of, the defender holds less of.
namespace tokin::mate {

template <class Count>
Hand make_hand(Count count_of) {
  Hand hand;
  for (const PieceType type : kHandOrder) hand.add(type, count_of(type));
  return hand;
}

inline Hand hand_union(Hand one, Hand other) {
  return make_hand([&](PieceType type) { return std::max(one.count(type), other.count(type)); });
}

inline Hand hand_intersection(Hand one, Hand other) {
  return make_hand([&](PieceType type) { return std::min(one.count(type), other.count(type)); });
}

inline Hand pooled_hands(const Position& position) {
  return make_hand(
      [&](PieceType type) { return position.hand(kBlack).count(type) + position.hand(kWhite).count(type); });
}

// The attacker's hand before the check, given the one after it.
inline Hand hand_before_check(const Position& position, Move check, Hand hand) {
  if (check.is_drop()) {
    hand.add(check.dropped());
  } else if (const PieceType captured = unpromoted(type_of(position.piece_on(check.to())));
             captured != kNoPieceType && hand.has(captured)) {
    hand.remove(captured);
  }
  return hand;
}

// The smallest attacker's hand that leaves the defender, who is in check, no new kind of piece to interpose.
inline Hand hand_without_new_blocks(const Position& checked) {
  if (!blocking_squares(checked)) return {};
  const Hand attacker = checked.hand(opponent(checked.mover()));
  return make_hand([&](PieceType type) { return checked.hand(checked.mover()).has(type) ? 0 : attacker.count(type); });
}

// The largest hand that gives the attacker, who is to move, no new kind of piece to drop.
inline Hand hand_without_new_checks(const Position& position) {
  const Hand attacker = position.hand(position.mover());
  const Hand defender = position.hand(opponent(position.mover()));
  return make_hand(
      [&](PieceType type) { return attacker.has(type) ? attacker.count(type) + defender.count(type) : 0; });
}

// The largest attacker's hand with which the defender can still play this evasion.
inline Hand hand_allowing_evasion(const Position& checked, Move evasion) {
  Hand hand = pooled_hands(checked);
  if (evasion.is_drop()) hand.remove(evasion.dropped());
  return hand;
}

}  // namespace tokin::mate
