#include "engine/mate/short_mate.h"

#include "engine/mate/checks.h"
#include "engine/mate/evasions.h"

namespace tokin::mate {
namespace {

// Tells, without playing a check, whether the king can step out of it. That settles nearly all checks.
class FlightTest {
 public:
  explicit FlightTest(const Position& position)
      : position_(position), us_(position.mover()), king_(position.king_square(opponent(us_))) {}

  bool king_escapes(Move check) {
    const Square to = check.to();
    const Bitboard origin = check.is_drop() ? Bitboard{} : Bitboard::of(check.from());
    PieceType type = check.is_drop() ? check.dropped() : type_of(position_.piece_on(check.from()));
    if (check.promotes()) type = promoted(type);
    const Bitboard occupied = (position_.occupied() ^ Bitboard::of(king_) ^ origin) | Bitboard::of(to);
    const Bitboard defenders = position_.pieces(opponent(us_)).without(Bitboard::of(to));
    Bitboard flights = king_attacks(king_).without(defenders | attacks(us_, type, to, occupied));
    // A drop opens no line, so a square that is safe before it and out of its reach is safe after it.
    if (check.is_drop() && (flights & open_)) return true;
    while (flights) {
      const Square flight = flights.pop();
      if (position_.attackers(us_, flight, occupied).without(origin)) continue;
      const bool may_be_shaded = static_cast<bool>(ray(flight, to) & sliders());
      if (check.is_drop() && !may_be_shaded) open_ |= Bitboard::of(flight);
      return true;
    }
    return false;
  }

 private:
  Bitboard sliders() const {
    return position_.pieces(us_) &
           (position_.pieces(kLances) | position_.pieces(kDiagonalSliders) | position_.pieces(kStraightSliders));
  }

  const Position& position_;
  Color us_;
  Square king_;
  // Squares next to the king that we do not attack before moving.
  Bitboard open_;
};

Move find_longer_mate(const Position& position, const MoveList& checks, int plies,
                      std::span<const std::uint64_t> avoid);

bool mates_within(const Position& position, int plies, std::span<const std::uint64_t> avoid) {
  if (is_avoided(position, avoid)) return false;
  const MoveList checks = checking_moves(position);
  return find_mate_in_one(position, checks, avoid) || (plies > 1 && find_longer_mate(position, checks, plies, avoid));
}

// A check after which every evasion is mated within the `plies`, which are 3 or more.
Move find_longer_mate(const Position& position, const MoveList& checks, int plies,
                      std::span<const std::uint64_t> avoid) {
  for (const Move check : checks) {
    const Position checked = position.after(check);
    const auto escapes = [&](Move evasion) { return !mates_within(checked.after(evasion), plies - 2, avoid); };
    if (!is_avoided(checked, avoid) && !any_evasion(checked, escapes)) return check;
  }
  return Move{};
}

}  // namespace

Move find_mate_in_one(const Position& position, const MoveList& checks, std::span<const std::uint64_t> avoid) {
  FlightTest flights(position);
  for (const Move check : checks) {
    if (flights.king_escapes(check)) continue;
    const Position checked = position.after(check);
    if (!has_evasion(checked) && !is_avoided(checked, avoid)) return check;
  }
  return Move{};
}

std::optional<Mate> find_short_mate(const Position& position, int max_plies, std::span<const std::uint64_t> avoid) {
  if (max_plies < 1) return std::nullopt;
  const MoveList checks = checking_moves(position);
  if (const Move move = find_mate_in_one(position, checks, avoid)) return Mate{move, 1};
  for (int plies = 3; plies <= std::min(max_plies, kMaxShortMatePlies); plies += 2) {
    if (const Move move = find_longer_mate(position, checks, plies, avoid)) return Mate{move, plies};
  }
  return std::nullopt;
}

}  // namespace tokin::mate
