#pragma once

#include <array>
#include <cstdint>

#include "engine/rules/bitboard.h"
#include "engine/rules/types.h"

namespace tokin {
namespace attack_tables {

template <class T>
using BySquare = std::array<T, kSquareCount>;

// Directions d and 7 - d are opposite.
constexpr int kDirectionCount = 8;
constexpr int kNoDirection = kDirectionCount;

// A rank or a diagonal: a line with at most one square on each file.
struct Line {
  Bitboard squares;
  // Its squares on files 2 to 8, which alone can block and which fit one word.
  std::uint64_t inner;
};
enum LineKind { kRankLine, kRisingLine, kFallingLine };

extern const std::array<BySquare<Bitboard>, kPieceCount> kEmptyBoardAttacks;
extern const BySquare<Bitboard> kNeighbourhoods;
extern const BySquare<std::array<Bitboard, kDirectionCount + 1>> kRays;
extern const BySquare<BySquare<std::uint8_t>> kDirections;
extern const BySquare<std::array<Line, 3>> kLines;
// By a slider's place (0 to 8) and the occupancy of places 1 to 7: the places it reaches, as whole files or ranks.
extern const std::array<std::array<Bitboard, 128>, 9> kFilesReached;
extern const std::array<std::array<std::uint16_t, 128>, 9> kRanksReached;

inline Bitboard line_attacks(LineKind kind, Square square, Bitboard occupied) {
  const Line& line = kLines[square][kind];
  const std::uint64_t blockers = (occupied.low >> 9 | occupied.high << 54) & line.inner;
  // The addition carries each file's one bit to the top of the file; the product lines those seven bits up.
  const std::uint64_t tops = (blockers + Bitboard::of_ranks(0xFF).low) & Bitboard::of_ranks(0x100).low;
  return kFilesReached[file_of(square)][tops * 0x02020202020202ULL >> 57] & line.squares;
}

inline Bitboard file_attacks(Square square, Bitboard occupied) {
  const int rank = rank_of(square);
  const bool in_low = square < Bitboard::kLowSquares;
  const int shift = square - rank - (in_low ? 0 : Bitboard::kLowSquares);
  const std::uint64_t word = in_low ? occupied.low : occupied.high;
  const std::uint64_t reached = std::uint64_t{kRanksReached[rank][word >> (shift + 1) & 127]} << shift;
  return {in_low ? reached : 0, in_low ? 0 : reached};
}

}  // namespace attack_tables

// What the piece attacks on an empty board: all of its attacks, unless it slides.
inline Bitboard step_attacks(Color color, PieceType type, Square square) {
  return attack_tables::kEmptyBoardAttacks[make_piece(color, type)][square];
}
inline Bitboard king_attacks(Square square) { return step_attacks(kBlack, kKing, square); }

// Where a piece of either side can attack the square from without sliding.
inline Bitboard neighbourhood(Square square) { return attack_tables::kNeighbourhoods[square]; }

inline Bitboard lance_attacks(Color color, Square square, Bitboard occupied) {
  return attack_tables::file_attacks(square, occupied) & step_attacks(color, kLance, square);
}

inline Bitboard bishop_attacks(Square square, Bitboard occupied) {
  using namespace attack_tables;
  return line_attacks(kRisingLine, square, occupied) | line_attacks(kFallingLine, square, occupied);
}

inline Bitboard rook_attacks(Square square, Bitboard occupied) {
  using namespace attack_tables;
  return line_attacks(kRankLine, square, occupied) | file_attacks(square, occupied);
}

// A slider reaches up to and including the first occupied square.
inline Bitboard attacks(Color color, PieceType type, Square square, Bitboard occupied) {
  switch (type) {
    case kLance:
      return lance_attacks(color, square, occupied);
    case kBishop:
      return bishop_attacks(square, occupied);
    case kRook:
      return rook_attacks(square, occupied);
    case kHorse:
      return bishop_attacks(square, occupied) | king_attacks(square);
    case kDragon:
      return rook_attacks(square, occupied) | king_attacks(square);
    default:
      return step_attacks(color, type, square);
  }
}

// From next to `origin`, through `through`, to the edge. Empty unless they share a file, rank or diagonal.
inline Bitboard ray(Square origin, Square through) {
  return attack_tables::kRays[origin][attack_tables::kDirections[origin][through]];
}

inline Bitboard between(Square one, Square other) { return ray(one, other) & ray(other, one); }

}  // namespace tokin
