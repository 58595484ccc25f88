#include "selfplay/candidates.h"

#include <gtest/gtest.h>

#include <random>

#include "engine/rules/movegen.h"

namespace tokin::selfplay {
namespace {

TEST(PolicyAsVisits, GivesEvenAnUnlikelyMoveItsShareOnAverage) {
  constexpr int kPositions = 10'000;
  constexpr float kUnlikely = 0.0001F;
  const MoveList moves = legal_moves(Position());
  std::mt19937 random(1);
  std::uint32_t of_unlikely = 0;
  for (int position = 0; position < kPositions; ++position) {
    const float first = std::uniform_real_distribution(0.1F, 0.9F)(random);
    const std::array policy = {first, 0.0F, kUnlikely, 1 - first - kUnlikely};
    std::uint32_t total = 0;
    for (const Candidate& candidate :
         as_visits(policy, [&](std::size_t index) { return moves[static_cast<int>(index)]; })) {
      ASSERT_GT(candidate.visits, 0U);
      ASSERT_NE(candidate.move, moves[1]);
      if (candidate.move == moves[2]) of_unlikely += candidate.visits;
      total += candidate.visits;
    }
    ASSERT_EQ(total, 2000U);
  }
  EXPECT_NEAR(of_unlikely, kPositions * 2000 * kUnlikely, 150);
}

}  // namespace
}  // namespace tokin::selfplay
