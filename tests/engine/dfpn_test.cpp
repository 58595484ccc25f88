#include "engine/mate/dfpn.h"

#include <gmock/gmock.h>

#include "engine/formats/sfen.h"
#include "engine/mate/short_mate.h"
#include "tests/support/mate_oracle.h"

namespace tokin::mate {
namespace {

using namespace test;

constexpr std::size_t kTableBytes = 4 << 20;
// So small that entries are forgotten all the time.
constexpr std::size_t kTinyTableBytes = 8 << 10;

Solution solve_within(Solver& solver, const Problem& problem, std::uint64_t max_nodes = 10'000'000) {
  return solver.solve(problem, [=](std::uint64_t nodes) { return nodes > max_nodes; });
}

bool is_line_to_mate(Position position, const std::vector<Move>& line, const Keys& avoid = {}) {
  const Color defender = opponent(position.mover());
  for (const Move move : line) {
    if (!is_legal(position, move)) return false;
    position.play(move);
    if ((position.mover() == defender && !position.in_check()) || is_avoided(position, avoid)) return false;
  }
  return position.mover() == defender && legal_moves(position).empty();
}

// `length` is the right answer: 0 for no mate.
void expect_length(Solver& solver, const Position& position, int max_plies, int length, const Keys& avoid = {}) {
  const Solution solution = solve_within(solver, {position, max_plies, avoid});
  ASSERT_EQ(solution.answer, length == 0 ? Answer::kNoMate : Answer::kMate) << to_sfen(position);
  ASSERT_EQ(std::ssize(solution.line), length) << to_sfen(position);
  if (length == 0) return;
  EXPECT_TRUE(solution.is_shortest) << to_sfen(position);
  EXPECT_TRUE(is_line_to_mate(position, solution.line, avoid)) << to_sfen(position);
  if (length <= 5) {
    EXPECT_TRUE(plainly_mates_with(position, solution.line[0], length, avoid)) << to_sfen(position);
  }
}

TEST(Solver, EqualsBruteForce) {
  Solver solver(kTableBytes);
  for (const auto& [max_plies, count] : {std::pair{1, 1000}, {4, 2000}, {5, 400}}) {
    for (const Position& position : random_problems(100 + max_plies, count)) {
      expect_length(solver, position, max_plies, plain_mate_length(position, max_plies));
    }
  }
}

TEST(Solver, EqualsTheShortSearchWithAnyTable) {
  for (const std::size_t bytes : {kTableBytes, kTinyTableBytes}) {
    Solver solver(bytes);
    for (const Position& position : random_problems(2, 2000)) {
      const auto mate = find_short_mate(position, 7);
      expect_length(solver, position, 7, mate ? mate->plies : 0);
    }
  }
}

}  // namespace
}  // namespace tokin::mate
