#include "engine/rules/attacks.h"

namespace tokin::attack_tables {
namespace {

struct Step {
  int file;
  int rank;
};

constexpr std::array<Step, kDirectionCount> kSteps = {
    {{-1, -1}, {-1, 0}, {-1, 1}, {0, -1}, {0, 1}, {1, -1}, {1, 0}, {1, 1}}};

// Sets of the directions above, for Black.
constexpr unsigned kForward = 0b00001000;
constexpr unsigned kDiagonal = 0b10100101;
constexpr unsigned kStraight = 0b01011010;
constexpr unsigned kGoldSteps = kStraight | 0b00100001;

struct Reach {
  unsigned steps;
  unsigned slides;
};

constexpr std::array<Reach, kPieceTypeCount> kReach = {{
    {0, 0},
    {kForward, 0},               // pawn
    {0, kForward},               // lance
    {0, 0},                      // knight: jumps instead
    {kDiagonal | kForward, 0},   // silver
    {0, kDiagonal},              // bishop
    {0, kStraight},              // rook
    {kGoldSteps, 0},             // gold
    {kDiagonal | kStraight, 0},  // king
    {kGoldSteps, 0},
    {kGoldSteps, 0},
    {kGoldSteps, 0},
    {kGoldSteps, 0},
    {kStraight, kDiagonal},  // horse
    {kDiagonal, kStraight},  // dragon
}};

constexpr Bitboard walk(Square from, Step step, int limit) {
  Bitboard squares;
  int file = file_of(from) + step.file;
  int rank = rank_of(from) + step.rank;
  for (; limit > 0 && on_board(file, rank); --limit, file += step.file, rank += step.rank) {
    squares |= Bitboard::of(make_square(file, rank));
  }
  return squares;
}

constexpr BySquare<Bitboard> empty_board_attacks(Color color, PieceType type) {
  const int sign = color == kBlack ? 1 : -1;
  BySquare<Bitboard> table{};
  for (Square square = 0; square < kSquareCount; ++square) {
    if (type == kKnight) table[square] = walk(square, {-1, -2 * sign}, 1) | walk(square, {1, -2 * sign}, 1);
    for (int direction = 0; direction < kDirectionCount; ++direction) {
      const Step step = {kSteps[direction].file * sign, kSteps[direction].rank * sign};
      if ((kReach[type].steps >> direction & 1) != 0) table[square] |= walk(square, step, 1);
      if ((kReach[type].slides >> direction & 1) != 0) table[square] |= walk(square, step, 8);
    }
  }
  return table;
}

constexpr unsigned places_reached(int place, unsigned inner_occupancy) {
  unsigned reached = 0;
  for (const int step : {-1, 1}) {
    for (int next = place + step; next >= 0 && next < 9; next += step) {
      reached |= 1U << next;
      if ((inner_occupancy << 1 >> next & 1) != 0) break;
    }
  }
  return reached;
}

}  // namespace

constinit const std::array<BySquare<Bitboard>, kPieceCount> kEmptyBoardAttacks = [] {
  std::array<BySquare<Bitboard>, kPieceCount> table{};
  for (const Color color : {kBlack, kWhite}) {
    for (int number = kPawn; number < kPieceTypeCount; ++number) {
      const auto type = static_cast<PieceType>(number);
      table[make_piece(color, type)] = empty_board_attacks(color, type);
    }
  }
  return table;
}();

constinit const BySquare<Bitboard> kNeighbourhoods = [] {
  BySquare<Bitboard> table = empty_board_attacks(kBlack, kKing);
  for (const Color color : {kBlack, kWhite}) {
    const BySquare<Bitboard> jumps = empty_board_attacks(color, kKnight);
    for (Square square = 0; square < kSquareCount; ++square) table[square] |= jumps[square];
  }
  return table;
}();

constinit const BySquare<std::array<Bitboard, kDirectionCount + 1>> kRays = [] {
  BySquare<std::array<Bitboard, kDirectionCount + 1>> table{};
  for (Square square = 0; square < kSquareCount; ++square) {
    for (int direction = 0; direction < kDirectionCount; ++direction) {
      table[square][direction] = walk(square, kSteps[direction], 8);
    }
  }
  return table;
}();

constinit const BySquare<BySquare<std::uint8_t>> kDirections = [] {
  BySquare<BySquare<std::uint8_t>> table{};
  for (Square from = 0; from < kSquareCount; ++from) {
    table[from].fill(kNoDirection);
    for (std::uint8_t direction = 0; direction < kDirectionCount; ++direction) {
      walk(from, kSteps[direction], 8).for_each([&](Square to) { table[from][to] = direction; });
    }
  }
  return table;
}();

constinit const BySquare<std::array<Line, 3>> kLines = [] {
  constexpr std::array<Step, 3> kLineSteps = {{{1, 0}, {1, 1}, {1, -1}}};
  BySquare<std::array<Line, 3>> table{};
  for (Square square = 0; square < kSquareCount; ++square) {
    for (const LineKind kind : {kRankLine, kRisingLine, kFallingLine}) {
      const Step step = kLineSteps[kind];
      const Bitboard squares = walk(square, step, 8) | walk(square, {-step.file, -step.rank}, 8);
      table[square][kind] = {squares, (squares.low >> 9 | squares.high << 54) & Bitboard::all().low};
    }
  }
  return table;
}();

constinit const std::array<std::array<Bitboard, 128>, 9> kFilesReached = [] {
  std::array<std::array<Bitboard, 128>, 9> table{};
  for (int place = 0; place < 9; ++place) {
    for (unsigned occupancy = 0; occupancy < 128; ++occupancy) {
      const unsigned reached = places_reached(place, occupancy);
      for (int file = 0; file < 9; ++file) {
        if ((reached >> file & 1) != 0) table[place][occupancy] |= Bitboard::of_file(file);
      }
    }
  }
  return table;
}();

constinit const std::array<std::array<std::uint16_t, 128>, 9> kRanksReached = [] {
  std::array<std::array<std::uint16_t, 128>, 9> table{};
  for (int place = 0; place < 9; ++place) {
    for (unsigned occupancy = 0; occupancy < 128; ++occupancy) {
      table[place][occupancy] = static_cast<std::uint16_t>(places_reached(place, occupancy));
    }
  }
  return table;
}();

}  // namespace tokin::attack_tables
