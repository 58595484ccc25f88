#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "measure/clustered_mean.h"
#include "measure/response_surface.h"

namespace tokin::measure {
namespace {

TEST(ClusteredMean, CopiesWithinAGameAddNoCertainty) {
  ClusteredMean single;
  ClusteredMean copied;
  for (std::uint64_t game = 0; game < 100; ++game) {
    const double value = game % 4 == 0 ? 1 : 0;
    single.add(game, value);
    for (int copy = 0; copy < 7; ++copy) copied.add(game, value);
  }
  EXPECT_EQ(single.mean(), 0.25);
  // Wilson's for 99 trials, at 1.9842 deviations.
  EXPECT_NEAR(single.interval({0, 1})->low, 0.17434, 1e-4);
  EXPECT_NEAR(single.interval({0, 1})->high, 0.34479, 1e-4);
  EXPECT_NEAR(copied.interval({0, 1})->high, single.interval({0, 1})->high, 1e-12);
}

TEST(ClusteredMean, AllHitsOrEqualGamesAreNoCertainty) {
  ClusteredMean hits;
  ClusteredMean halves;
  for (int position = 0; position < 40; ++position) {
    hits.add(position / 10, 1);
    halves.add(position / 10, position % 2);
  }
  EXPECT_NEAR(hits.interval({0, 1})->low, 4 / (4 + 3.8415), 1e-4);
  EXPECT_EQ(hits.interval({0, 1})->high, 1);
  EXPECT_GT(halves.interval({0, 1})->high, 0.65);
}

// Each game has a chance of its own for a hit. With `likeness` 1 it is 0 or 1, as for predicting a result.
TEST(ClusteredMean, TheIntervalStaysInRangeAndCoversTheTruth) {
  std::mt19937 random(1);
  const auto happens = [&](double chance) { return static_cast<double>(random()) < chance * 4'294'967'296.0; };
  for (const int games : {3, 10, 60}) {
    for (const auto& [truth, likeness] : {std::pair{0.5, 0.3}, {0.03, 0.0}, {0.9, 0.5}, {0.9, 1.0}}) {
      int covered = 0;
      for (int trial = 0; trial < 400; ++trial) {
        ClusteredMean mean;
        for (int game = 0; game < games; ++game) {
          const double chance = std::lerp(truth, happens(truth) ? 1.0 : 0.0, likeness);
          for (int left = 5 + static_cast<int>(random() % 20); left > 0; --left)
            mean.add(game, happens(chance) ? 1 : 0);
        }
        const auto [low, high] = *mean.interval({0, 1});
        ASSERT_TRUE(0 <= low && low <= *mean.mean() && *mean.mean() <= high && high <= 1);
        covered += low <= truth && truth <= high ? 1 : 0;
      }
      // A few games often include none of a rare kind, and then understate the variance.
      EXPECT_NEAR(covered, 380, games == 60 ? 19 : 30) << games << " games, " << truth << ", " << likeness;
    }
  }
}

TEST(ResponseSurface, FindsAKnownMaximum) {
  const auto elo = [](const Point& point) { return -200 * std::pow(point[0] - 0.4, 2) + 100 * point[1]; };
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<Trial> trials(8000);
  for (Trial& trial : trials) {
    trial = {{uniform(random), uniform(random)}, {uniform(random), uniform(random)}};
    const double chance = 1 / (1 + std::pow(10, (elo(trial.second) - elo(trial.first)) / 400));
    trial.points = (uniform(random) + 1) / 2 < chance ? 1 : 0;
  }
  const ResponseSurface surface(trials);
  EXPECT_NEAR(surface.best()[0], 0.4, 0.1);
  EXPECT_EQ(surface.best()[1], 1);
  const auto gain = surface.gain({0.4, 1}, {0, 0});
  EXPECT_NEAR(gain.elo, 132, 1.5 * gain.margin);
  EXPECT_LT(gain.margin, 30);
}

}  // namespace
}  // namespace tokin::measure
