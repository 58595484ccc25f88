#include "engine/mate/short_mate.h"

#include "engine/mate/checks.h"
#include "engine/mate/evasions.h"

namespace tokin::mate {
namespace {

// Tells, without playing the check, whether the king can step out of it.
bool king_escapes(const Position& position, Move check) {
  const Color us = position.mover();
  const Square king = position.king_square(opponent(us));
  const Square to = check.to();
  const Bitboard origin = check.is_drop() ? Bitboard{} : Bitboard::of(check.from());
  PieceType type = check.is_drop() ? check.dropped() : type_of(position.piece_on(check.from()));
  if (check.promotes()) type = promoted(type);
  const Bitboard occupied = (position.occupied() ^ Bitboard::of(king) ^ origin) | Bitboard::of(to);
  const Bitboard defenders = position.pieces(opponent(us)).without(Bitboard::of(to));
  Bitboard flights = king_attacks(king).without(defenders | attacks(us, type, to, occupied));
  while (flights) {
    if (!position.attackers(us, flights.pop(), occupied).without(origin)) return true;
  }
  return false;
}

Move find_longer_mate(const Position& position, int plies, std::span<const std::uint64_t> avoid);

bool mates_within(const Position& position, int plies, std::span<const std::uint64_t> avoid) {
  if (is_avoided(position, avoid)) return false;
  return find_mate_in_one(position, avoid) || (plies > 1 && find_longer_mate(position, plies, avoid));
}

// A check after which every evasion is mated within the `plies`, which are 3 or more.
Move find_longer_mate(const Position& position, int plies, std::span<const std::uint64_t> avoid) {
  for (const Move check : checking_moves(position)) {
    const Position checked = position.after(check);
    const auto escapes = [&](Move evasion) { return !mates_within(checked.after(evasion), plies - 2, avoid); };
    if (!is_avoided(checked, avoid) && !any_evasion(checked, escapes)) return check;
  }
  return Move{};
}

}  // namespace

Move find_mate_in_one(const Position& position, std::span<const std::uint64_t> avoid) {
  for (const Move check : possible_mates(position)) {
    if (king_escapes(position, check)) continue;
    const Position checked = position.after(check);
    if (!has_evasion(checked) && !is_avoided(checked, avoid)) return check;
  }
  return Move{};
}

std::optional<Mate> find_short_mate(const Position& position, int max_plies, std::span<const std::uint64_t> avoid) {
  if (max_plies < 1) return std::nullopt;
  if (const Move move = find_mate_in_one(position, avoid)) return Mate{move, 1};
  // The deepest search comes first: few positions have a mate, and the others then need no second search.
  std::optional<Mate> shortest;
  for (int plies = (std::min(max_plies, kMaxShortMatePlies) - 1) | 1; plies >= 3; plies -= 2) {
    const Move move = find_longer_mate(position, plies, avoid);
    if (!move) break;
    shortest = Mate{move, plies};
  }
  return shortest;
}

}  // namespace tokin::mate
