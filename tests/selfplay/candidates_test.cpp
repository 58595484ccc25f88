#include "selfplay/candidates.h"

#include <gtest/gtest.h>

#include <random>

namespace tokin::selfplay {
namespace {

TEST(VisitRounder, GivesEvenAnUnlikelyMoveItsShareOnAverage) {
  constexpr int kPositions = 10'000;
  constexpr float kUnlikely = 0.0001F;
  std::mt19937 random(1);
  std::uint32_t of_unlikely = 0;
  for (int position = 0; position < kPositions; ++position) {
    VisitRounder visits_of;
    const float first = std::uniform_real_distribution(0.1F, 0.9F)(random);
    const std::uint32_t before = visits_of(first);
    ASSERT_EQ(visits_of(0), 0U);
    const std::uint32_t unlikely = visits_of(kUnlikely);
    ASSERT_EQ(before + unlikely + visits_of(1 - first - kUnlikely), 2000U);
    of_unlikely += unlikely;
  }
  EXPECT_NEAR(of_unlikely, kPositions * 2000 * kUnlikely, 150);
}

}  // namespace
}  // namespace tokin::selfplay
