#include "measure/statistics.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace tokin::measure {
namespace {

Scoreboard scoreboard_of(const std::vector<float>& points, std::optional<Sprt> sprt = {}) {
  Scoreboard scoreboard(sprt);
  for (int game = 0; game < std::ssize(points); ++game) scoreboard.add(game, points[game]);
  return scoreboard;
}

// A tenth of the games are drawn, and each opening favours one colour by `bias` points of expected score.
void add_random_pair(Scoreboard& scoreboard, double elo, double bias, std::mt19937& random) {
  const double share = 1 / (1 + std::pow(10, -elo / 400));
  for (const double expected : {share + bias, share - bias}) {
    const double roll = static_cast<double>(random()) / std::mt19937::max();
    scoreboard.add(scoreboard.total().games(), roll < expected - 0.05 ? 1 : roll < expected + 0.05 ? 0.5F : 0);
  }
}

TEST(Scoreboard, CountsByColourAndByPair) {
  Scoreboard scoreboard;
  for (const auto& [game, points] : {std::pair{3, 0.5F}, {0, 1}, {4, 1}, {2, 1}, {1, 0}}) scoreboard.add(game, points);
  EXPECT_EQ(scoreboard.as(kBlack).wins, 3);
  EXPECT_EQ(scoreboard.as(kWhite).losses, 1);
  EXPECT_EQ(scoreboard.pairs(), (PairCounts{0, 0, 1, 1, 0}));
  EXPECT_NEAR(scoreboard.strength().elo, 147.19, 0.01);
  EXPECT_DOUBLE_EQ(scoreboard.strength().low, scoreboard_of({1, 0, 1, 0.5, 1}).strength().low);
}

TEST(Scoreboard, ASweepHasAFiniteEstimateAndWilsonsLowerBound) {
  const Strength sweep = scoreboard_of(std::vector<float>(40, 1)).strength();
  EXPECT_NEAR(sweep.low, 400 * std::log10(40 / 3.8415), 0.01);
  EXPECT_NEAR(sweep.elo, 400 * std::log10(159), 0.01);
  EXPECT_TRUE(std::isinf(sweep.high));
  EXPECT_NEAR(scoreboard_of(std::vector<float>(40, 0)).strength().high, -sweep.low, 1e-6);
}

TEST(Scoreboard, AFewDrawsProveLittle) {
  const Strength strength = scoreboard_of({0.5, 0.5, 0.5, 0.5}).strength();
  EXPECT_EQ(strength.superiority, 0.5);
  EXPECT_GT(strength.high, 150);
}

TEST(Scoreboard, TheIntervalCoversTheTruthNineteenTimesInTwenty) {
  std::mt19937 random(1);
  for (const auto& [elo, bias] : {std::pair{0.0, 0.0}, {30, 0.3}, {300, 0}}) {
    int covered = 0;
    for (int match = 0; match < 2000; ++match) {
      Scoreboard scoreboard;
      while (scoreboard.total().games() < 100) add_random_pair(scoreboard, elo, bias, random);
      const Strength strength = scoreboard.strength();
      covered += strength.low <= elo && elo <= strength.high ? 1 : 0;
      ASSERT_EQ(strength.low > 0, strength.superiority > 0.975);
    }
    EXPECT_NEAR(covered, 1900, 40) << elo;
  }
}

TEST(Sprt, AgreesWithTheNormalApproximationOnManyPairs) {
  // 10,000 pairs with a mean share of 0.51 and a variance of 0.0749; 5 Elo is a share of 0.507195.
  const double expected = 10'000 * 0.007195 * (2 * 0.51 - 1.007195) / (2 * 0.0749);
  EXPECT_NEAR(Sprt().log_likelihood_ratio({900, 2000, 4000, 2000, 1100}), expected, 0.02);
  EXPECT_NEAR(Sprt().bound(), 2.944, 0.001);
}

TEST(Sprt, IsRarelyWrong) {
  std::mt19937 random(2);
  for (const auto& [elo, wrong] : {std::pair{0, SprtState::Decision::kElo1}, {100, SprtState::Decision::kElo0}}) {
    int errors = 0;
    for (int match = 0; match < 300; ++match) {
      Scoreboard scoreboard(Sprt{0, 100});
      while (scoreboard.sprt_state().decision == SprtState::Decision::kNone)
        add_random_pair(scoreboard, elo, 0.2, random);
      errors += scoreboard.sprt_state().decision == wrong ? 1 : 0;
    }
    EXPECT_LE(errors, 24) << elo;
  }
}

TEST(Sprt, WaitsForEarlierPairsAndKeepsItsDecision) {
  Scoreboard scoreboard(Sprt{0, 100});
  for (int game = 1; game < 100; ++game) scoreboard.add(game, game < 40 ? 1 : 0);
  EXPECT_EQ(scoreboard.sprt_state().ratio, 0);
  scoreboard.add(0, 1);
  EXPECT_EQ(scoreboard.sprt_state().decision, SprtState::Decision::kElo1);
}

}  // namespace
}  // namespace tokin::measure
