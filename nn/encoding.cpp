#include "nn/encoding.h"

#include <algorithm>
#include <cstring>

#include "engine/rules/declaration.h"

namespace tokin::nn {
namespace {

static_assert(kSquares == kSquareCount && kMostMoves == kMaxLegalMoves &&
              Features::kLowSquares == Bitboard::kLowSquares);

constexpr int kPlanesPerSide = 31;
constexpr int kFirstAttackPlane = 14;
constexpr int kFirstCountPlane = 28;

constexpr int kHandFlagsPerSide = 28;
constexpr int kMostPawnFlags = 8;
constexpr int kCheckFlag = 56;
constexpr int kPieceCountFlags = 10;
constexpr int kPointFlags = 20;

void encode_planes(const Position& position, Features& features) {
  const Color mover = position.mover();
  Bitboard occupied = position.occupied();
  if (mover == kWhite) {
    occupied = {};
    position.occupied().for_each([&](Square square) { occupied |= Bitboard::of(relative_square(kWhite, square)); });
  }
  std::array<Bitboard, kBoardPlanes> planes{};
  for (const Color side : {kBlack, kWhite}) {  // The mover is drawn as Black.
    Bitboard* own = &planes[side * kPlanesPerSide];
    Bitboard once;
    Bitboard twice;
    Bitboard thrice;
    position.pieces(side == kBlack ? mover : opponent(mover)).for_each([&](Square real) {
      const PieceType type = type_of(position.piece_on(real));
      const Square square = relative_square(mover, real);
      const Bitboard attacked = attacks(side, type, square, occupied);
      own[type - 1] |= Bitboard::of(square);
      own[kFirstAttackPlane + type - 1] |= attacked;
      thrice |= twice & attacked;
      twice |= once & attacked;
      once |= attacked;
    });
    own[kFirstCountPlane] = once;
    own[kFirstCountPlane + 1] = twice;
    own[kFirstCountPlane + 2] = thrice;
  }
  static_assert(sizeof planes == sizeof features.planes);
  std::memcpy(features.planes, planes.data(), sizeof planes);
}

std::uint64_t hand_flags(Hand hand) {
  std::uint64_t flags = 0;
  int first = 0;
  for (const PieceType type : kHandOrder) {
    const int width = std::min(kPiecesInSet[type], kMostPawnFlags);
    flags |= ((1ULL << std::min(hand.count(type), width)) - 1) << first;
    first += width;
  }
  return flags;
}

std::uint64_t entering_king_flags(const EnteringKing& progress) {
  const auto one_hot = [](int index, int width) { return index >= 0 && index < width ? 1ULL << index : 0; };
  return static_cast<std::uint64_t>(progress.king_in_zone) | one_hot(progress.pieces_lacking, kPieceCountFlags) << 1 |
         one_hot(progress.points_lacking, kPointFlags) << (1 + kPieceCountFlags);
}

constexpr int kPromotionChannels = 10;
constexpr int kFirstDropChannel = 20;

constexpr int direction_channel(Square from, Square to) {
  const int files = file_of(to) - file_of(from);
  const int ranks = rank_of(to) - rank_of(from);
  const int sideways = files > 0 ? 1 : files < 0 ? 2 : 0;
  if (ranks == -2 && (files == 1 || files == -1)) return 7 + sideways;
  return sideways + (ranks < 0 ? 0 : ranks == 0 ? 2 : 5);
}

// By Move::from(), drops included, and Move::to(), for Black.
constexpr auto kChannels = [] {
  std::array<std::array<std::uint8_t, kSquareCount>, kSquareCount + kGold> table{};
  for (int from = 0; from < kSquareCount + kGold; ++from) {
    for (Square to = 0; to < kSquareCount; ++to) {
      table[from][to] = from < kSquareCount ? direction_channel(from, to) : kFirstDropChannel + from - kSquareCount;
    }
  }
  return table;
}();

}  // namespace

void encode_position(const Position& position, Features& features) {
  encode_planes(position, features);
  const Color us = position.mover();
  const Color them = opponent(us);
  const std::uint64_t entering =
      entering_king_flags(entering_king(position, us)) | entering_king_flags(entering_king(position, them))
                                                             << (1 + kPieceCountFlags + kPointFlags);
  features.flags[0] = hand_flags(position.hand(us)) | hand_flags(position.hand(them)) << kHandFlagsPerSide |
                      static_cast<std::uint64_t>(position.in_check()) << kCheckFlag | entering << kBasicFlags;
  features.flags[1] = entering >> (64 - kBasicFlags);
}

int move_label(Color mover, Move move) {
  const int from = move.is_drop() ? move.from() : relative_square(mover, move.from());
  const Square to = relative_square(mover, move.to());
  return (kChannels[from][to] + (move.promotes() ? kPromotionChannels : 0)) * kSquareCount + to;
}

}  // namespace tokin::nn
