#include <gmock/gmock.h>

#include <algorithm>

#include "engine/error.h"
#include "engine/formats/sfen.h"
#include "engine/mate/checks.h"
#include "engine/mate/evasions.h"
#include "engine/mate/short_mate.h"
#include "tests/support/random_games.h"

namespace tokin::mate {
namespace {

using Keys = std::vector<std::uint64_t>;

// A few pieces around a king, with pins, cross-checks and thin hands far more often than games have them.
std::optional<Position> try_random_problem(std::mt19937& random) {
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
std::vector<Position> random_problems(unsigned seed, std::size_t count) {
  std::vector<Position> positions = test::random_positions(seed, count / 2);
  for (std::mt19937 random(seed); positions.size() < count;) {
    if (const auto position = try_random_problem(random)) positions.push_back(*position);
  }
  return positions;
}

bool plainly_mates(const Position& position, int plies, const Keys& avoid = {});

// The oracle, which knows nothing but legal_moves(): whether the move checks and mates within `plies`, itself included.
bool plainly_mates_with(const Position& position, Move move, int plies, const Keys& avoid = {}) {
  const Position checked = position.after(move);
  if (!checked.in_check() || std::ranges::count(avoid, checked.key()) != 0) return false;
  return std::ranges::all_of(legal_moves(checked), [&](Move evasion) {
    const Position next = checked.after(evasion);
    return std::ranges::count(avoid, next.key()) == 0 && plainly_mates(next, plies - 2, avoid);
  });
}

bool plainly_mates(const Position& position, int plies, const Keys& avoid) {
  return plies > 0 && std::ranges::any_of(legal_moves(position),
                                          [&](Move move) { return plainly_mates_with(position, move, plies, avoid); });
}

// 0 for none.
int plain_mate_length(const Position& position, int max_plies, const Keys& avoid = {}) {
  for (int plies = 1; plies <= max_plies; plies += 2) {
    if (plainly_mates(position, plies, avoid)) return plies;
  }
  return 0;
}

std::vector<std::uint16_t> sorted_bits(const MoveList& moves) {
  std::vector<std::uint16_t> bits;
  for (const Move move : moves) bits.push_back(move.bits());
  std::ranges::sort(bits);
  return bits;
}

std::string short_mate_text(std::string_view sfen, int max_plies) {
  const auto mate = find_short_mate(parse_sfen(sfen), max_plies);
  return mate ? fmt::format("{} in {}", to_usi(mate->move), mate->plies) : "none";
}

TEST(MateMoves, ChecksAndEvasionsEqualTheLegalOnes) {
  for (const Position& position : random_problems(1, 10'000)) {
    MoveList checks;
    for (const Move move : legal_moves(position)) {
      const Position next = position.after(move);
      if (!next.in_check()) continue;
      checks.push_back(move);
      MoveList evasions;
      any_evasion(next, [&](Move evasion) {
        evasions.push_back(evasion);
        return false;
      });
      ASSERT_EQ(sorted_bits(evasions), sorted_bits(legal_moves(next))) << to_sfen(next);
      ASSERT_EQ(has_evasion(next), !evasions.empty()) << to_sfen(next);
    }
    ASSERT_EQ(sorted_bits(checking_moves(position)), sorted_bits(checks)) << to_sfen(position);
  }
}

TEST(ShortMate, EqualsBruteForce) {
  for (const auto& [max_plies, count] : {std::pair{1, 20'000}, {3, 4000}, {5, 400}, {7, 100}}) {
    int longest = 0;
    for (const Position& position : random_problems(max_plies, count)) {
      const auto mate = find_short_mate(position, max_plies);
      ASSERT_EQ(mate ? mate->plies : 0, plain_mate_length(position, max_plies)) << to_sfen(position);
      if (!mate) continue;
      ASSERT_TRUE(is_legal(position, mate->move) && plainly_mates_with(position, mate->move, mate->plies));
      longest = std::max(longest, mate->plies);
    }
    EXPECT_GE(longest, std::min(max_plies, 5));
  }
}

TEST(ShortMate, KnowsTheSpecialRules) {
  EXPECT_EQ(short_mate_text("4k4/9/4P4/9/9/9/9/9/9 b G 1", 1), "G*5b in 1");
  EXPECT_EQ(short_mate_text("4k4/9/4P4/9/9/9/9/9/9 b G 1", 0), "none");
  EXPECT_EQ(short_mate_text("9/9/4P4/9/9/9/9/9/4K4 b G 1", 3), "none") << "no king to mate";
  EXPECT_EQ(short_mate_text("7nk/9/7G1/9/9/9/9/9/9 b P 1", 1), "none") << "pawn-drop mate";
  EXPECT_EQ(short_mate_text("8k/7pp/9/9/9/9/9/9/R8 b - 1", 1), "9i9a+ in 1");
  EXPECT_EQ(short_mate_text("8k/7pp/9/9/9/9/9/9/R8 b g 1", 1), "none") << "an interposed drop";
  EXPECT_EQ(short_mate_text("7lk/7bp/9/9/6N2/9/9/9/9 b - 1", 1), "3e2c in 1") << "a non-promotion";
}

}  // namespace
}  // namespace tokin::mate
