#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "engine/formats/sfen.h"
#include "engine/mate/checks.h"
#include "engine/mate/evasions.h"
#include "engine/mate/short_mate.h"
#include "tests/support/mate_oracle.h"

namespace tokin::mate {
namespace {

using namespace test;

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

TEST(MateMoves, NoMateIsRuledOut) {
  int mates = 0;
  for (const Position& position : random_problems(2, 40'000)) {
    const MoveList possible = possible_mates(position);
    const MoveList checks = checking_moves(position);
    ASSERT_TRUE(std::ranges::includes(sorted_bits(checks), sorted_bits(possible))) << to_sfen(position);
    for (const Move check : checks) {
      if (!legal_moves(position.after(check)).empty()) continue;
      ++mates;
      ASSERT_EQ(std::ranges::count(possible, check), 1) << to_sfen(position) << ' ' << to_usi(check);
    }
  }
  EXPECT_GT(mates, 2000);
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
