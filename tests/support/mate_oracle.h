#pragma once

#include <algorithm>

#include "io/error.h"
#include "tests/support/random_games.h"

namespace tokin::test {

using Keys = std::vector<std::uint64_t>;

// A few pieces around a king, with pins, cross-checks and thin hands far more often than games have them.
inline std::optional<Position> try_random_problem(std::mt19937& random) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  Setup setup{.mover = static_cast<Color>(below(2))};
  const Color defender = opponent(setup.mover);
  const Square king = relative_square(setup.mover, make_square(below(9), below(3) == 0 ? below(9) : below(2)));
  const auto put = [&](Color color, PieceType type, int radius) {
    const int file = file_of(king) + below(2 * radius + 1) - radius;
    const int rank = rank_of(king) + below(2 * radius + 1) - radius;
    if (on_board(file, rank)) setup.board[make_square(file, rank)] = make_piece(color, type);
  };
  for (int count = 4 + below(14); count > 0; --count) {
    const auto type = static_cast<PieceType>(1 + below(kPieceTypeCount - 1));
    if (type != kKing) put(below(5) < 3 ? setup.mover : defender, type, 2 + below(4));
  }
  put(setup.mover, kKing, 4);
  put(defender, kKing, 0);
  for (int count = below(5); count > 0; --count) ++setup.hands[setup.mover][kHandOrder[below(7)]];
  for (int count = below(3); count > 0; --count) ++setup.hands[defender][kHandOrder[below(7)]];
  try {
    return Position(setup);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Half are from random games.
inline std::vector<Position> random_problems(unsigned seed, std::size_t count) {
  std::vector<Position> positions = random_positions(seed, count / 2);
  for (std::mt19937 random(seed); positions.size() < count;) {
    if (const auto position = try_random_problem(random)) positions.push_back(*position);
  }
  return positions;
}

inline bool plainly_mates(const Position& position, int plies, const Keys& avoid = {});

// The oracle, which knows nothing but legal_moves(): whether the move checks and mates within `plies`, itself included.
inline bool plainly_mates_with(const Position& position, Move move, int plies, const Keys& avoid = {}) {
  const Position checked = position.after(move);
  if (!checked.in_check() || std::ranges::count(avoid, checked.key()) != 0) return false;
  return std::ranges::all_of(legal_moves(checked), [&](Move evasion) {
    const Position next = checked.after(evasion);
    return std::ranges::count(avoid, next.key()) == 0 && plainly_mates(next, plies - 2, avoid);
  });
}

inline bool plainly_mates(const Position& position, int plies, const Keys& avoid) {
  return plies > 0 && std::ranges::any_of(legal_moves(position),
                                          [&](Move move) { return plainly_mates_with(position, move, plies, avoid); });
}

// 0 for none.
inline int plain_mate_length(const Position& position, int max_plies, const Keys& avoid = {}) {
  for (int plies = 1; plies <= max_plies; plies += 2) {
    if (plainly_mates(position, plies, avoid)) return plies;
  }
  return 0;
}

}  // namespace tokin::test
