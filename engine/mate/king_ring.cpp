#include "engine/mate/king_ring.h"

namespace tokin::mate {
namespace {

// Where pieces can attack a square next to the king from, on an empty board.
struct RingOrigins {
  Bitboard steps;
  Bitboard lances;
  Bitboard diagonals;
  Bitboard straights;
};

// By attacker and king's square.
const auto kRingOrigins = [] {
  std::array<attack_tables::BySquare<RingOrigins>, 2> table{};
  for (const Color them : {kBlack, kWhite}) {
    for (Square king = 0; king < kSquareCount; ++king) {
      RingOrigins& origins = table[opponent(them)][king];
      king_attacks(king).for_each([&](Square square) {
        origins.steps |= king_attacks(square) | step_attacks(them, kKnight, square);
        origins.lances |= step_attacks(them, kLance, square);
        origins.diagonals |= step_attacks(them, kBishop, square);
        origins.straights |= step_attacks(them, kRook, square);
      });
    }
  }
  return table;
}();

}  // namespace

KingRing::KingRing(const Position& position) {
  const Color us = position.mover();
  const Square king = position.king_square(opponent(us));
  const RingOrigins& origins = kRingOrigins[us][king];
  const Bitboard occupied = position.occupied();
  const Bitboard lances = position.pieces(us, kLances);
  const Bitboard diagonals = position.pieces(us, kDiagonalSliders);
  const Bitboard straights = position.pieces(us, kStraightSliders);

  Bitboard once;
  Bitboard twice;
  const auto add = [&](Bitboard attacked) {
    twice |= once & attacked;
    once |= attacked;
  };
  (lances & origins.lances).for_each([&](Square from) { add(lance_attacks(us, from, occupied)); });
  (diagonals & origins.diagonals).for_each([&](Square from) { add(bishop_attacks(from, occupied)); });
  (straights & origins.straights).for_each([&](Square from) { add(rook_attacks(from, occupied)); });
  screens = once & position.pieces(us);

  const Bitboard sliders = lances | diagonals | straights;
  (sliders & position.pieces(kKingMovers) & origins.steps).for_each([&](Square from) {
    add(king_attacks(from).without(step_attacks(us, unpromoted(type_of(position.piece_on(from))), from)));
  });
  (position.pieces(us).without(sliders) & origins.steps).for_each([&](Square from) {
    add(step_attacks(us, type_of(position.piece_on(from)), from));
  });

  unattacked = king_attacks(king).without(once);
  unsupported = king_attacks(king).without(twice);
  open = unattacked.without(position.pieces(opponent(us)));
}

}  // namespace tokin::mate
