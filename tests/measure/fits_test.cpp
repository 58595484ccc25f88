#include <gtest/gtest.h>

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
  EXPECT_NEAR(*single.margin(), 1.96 * std::sqrt(0.25 * 0.75 / 99), 1e-12);
  EXPECT_NEAR(*copied.margin(), *single.margin(), 1e-12);
}

TEST(ResponseSurface, FindsAKnownSummit) {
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
