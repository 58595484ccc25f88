#pragma once

#include <array>
#include <cstdint>

namespace tokin {

enum Color : std::uint8_t { kBlack, kWhite };

constexpr Color opponent(Color color) { return static_cast<Color>(color ^ 1); }
constexpr const char* color_name(Color color) { return color == kBlack ? "Black" : "White"; }

// file * 9 + rank, both counted from 0: 1a is 0, 1i is 8, 9i is 80. Black advances towards rank 0.
using Square = int;
constexpr int kSquareCount = 81;
constexpr Square kNoSquare = kSquareCount;

constexpr Square make_square(int file, int rank) { return file * 9 + rank; }
constexpr int file_of(Square square) { return square / 9; }
constexpr int rank_of(Square square) { return square % 9; }
constexpr bool on_board(int file, int rank) { return file >= 0 && file < 9 && rank >= 0 && rank < 9; }
// The square as `color` sees it: the board is turned round for White.
constexpr Square relative_square(Color color, Square square) { return color == kBlack ? square : 80 - square; }
// How many ranks lie between the square and the edge that `color` advances towards.
constexpr int ranks_ahead(Color color, Square square) { return rank_of(relative_square(color, square)); }

// The numbers are those of dlshogi's planes and of the 16-bit move formats.
enum PieceType : std::uint8_t {
  kNoPieceType,
  kPawn,
  kLance,
  kKnight,
  kSilver,
  kBishop,
  kRook,
  kGold,
  kKing,
  kPromotedPawn,
  kPromotedLance,
  kPromotedKnight,
  kPromotedSilver,
  kHorse,
  kDragon,
};
constexpr int kPieceTypeCount = 15;

// The order of hands in packed positions, hand planes and book keys. It is not the order of the numbers above.
constexpr std::array<PieceType, 7> kHandOrder = {kPawn, kLance, kKnight, kSilver, kGold, kBishop, kRook};
// How many of each unpromoted type a shogi set has.
constexpr std::array<int, kKing + 1> kPiecesInSet = {0, 18, 4, 4, 4, 2, 2, 4, 2};

constexpr bool can_promote(PieceType type) { return type >= kPawn && type <= kRook; }
constexpr bool is_promoted(PieceType type) { return type > kKing; }
constexpr PieceType promoted(PieceType type) { return static_cast<PieceType>(type + 8); }
constexpr PieceType unpromoted(PieceType type) { return is_promoted(type) ? static_cast<PieceType>(type - 8) : type; }

// The number of far ranks from which a piece of this type could never move again.
constexpr int dead_ranks(PieceType type) {
  return type == kKnight ? 2 : static_cast<int>(type == kPawn || type == kLance);
}

// type + 16 * colour.
enum Piece : std::uint8_t { kNoPiece };
constexpr int kPieceCount = 31;

constexpr Piece make_piece(Color color, PieceType type) { return static_cast<Piece>(type + 16 * color); }
constexpr PieceType type_of(Piece piece) { return static_cast<PieceType>(piece & 15); }
constexpr Color color_of(Piece piece) { return static_cast<Color>(piece >> 4); }

}  // namespace tokin
