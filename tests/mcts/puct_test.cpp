#include "mcts/puct.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace tokin::mcts {
namespace {

// The score of "Selection" in docs/search.md, for an open move at a node without visits in flight.
double score_by_the_manual(const Node& node, const Child& move, const Puct& puct) {
  double total = 1;
  double value_sum = node.network_value();
  for (const Child& child : node.children()) {
    total += child.visits;
    value_sum += static_cast<double>(child.estimate) * child.visits;
  }
  const double deviation = node.spread().relative_deviation(static_cast<float>(value_sum / total));
  const double c = (puct.c_init + std::log(1 + total / puct.c_base)) * std::pow(deviation, puct.variance_power);
  const double m = 1 + total / 8;
  const double plain_mean = move.estimate + move.lag.get();
  return std::lerp(move.estimate, plain_mean, puct.mean_weight) +
         c * move.prior * std::sqrt(total) / m * std::pow(m / (1 + move.visits), puct.visit_powers.exponent());
}

TEST(Puct, AVisitTakesTheBestScoreByTheManual) {
  std::mt19937 random(1);
  const auto between = [&](float low, float high) { return std::uniform_real_distribution(low, high)(random); };
  const PolicyWeights weights(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const Puct puct{.c_init = between(0.3F, 2),
                    .c_base = between(100, 30'000),
                    .mean_weight = between(0, 1),
                    .variance_power = between(0, 1),
                    .visit_powers = VisitPowers(between(0.5F, 1))};
    Node node(between(0, 1), MoveRanking({}, {}), weights);
    const float most_visits = std::pow(10.0F, between(0.5F, 5));
    for (int move = 0; move < 6; ++move) {
      node.children().push_back({.visits = static_cast<std::uint32_t>(between(1, most_visits)),
                                 .estimate = between(0.48F, 0.52F),
                                 .lag = BFloat16(between(-0.02F, 0.02F)),
                                 .prior = between(0, 0.3F)});
    }
    std::vector<Share> shares;
    share_visits(node, 1, puct, weights, shares);
    ASSERT_EQ(shares.size(), 1U);
    const double chosen = score_by_the_manual(node, node.children()[shares[0].child], puct);
    for (const Child& child : node.children())
      ASSERT_LE(score_by_the_manual(node, child, puct), chosen + 1e-6) << trial;
  }
}

TEST(Spread, HasTheMeanAndDeviationOfItsPlayoutsHoweverTheyAreBatched) {
  std::mt19937 random(2);
  for (const float centre : {0.16F, 0.5F, 0.84F}) {
    std::uniform_real_distribution values(centre - 0.15F, centre + 0.15F);
    std::vector<double> all = {values(random)};
    Spread spread;
    spread.start_with(static_cast<float>(all[0]));
    while (all.size() < 50'000) {
      Moments batch;
      const auto playouts = static_cast<int>(random() % 20);
      for (int playout = 0; playout < playouts; ++playout) {
        batch += Moments::of(static_cast<float>(all.emplace_back(values(random))), 1);
      }
      spread.add(batch, playouts);
    }
    const auto count = static_cast<double>(all.size());
    const double mean = std::accumulate(all.begin(), all.end(), 0.0) / count;
    const double variance = std::inner_product(all.begin(), all.end(), all.begin(), 0.0) / count - mean * mean;
    EXPECT_NEAR(spread.mean(), mean, 1e-5);
    EXPECT_NEAR(spread.relative_deviation(centre), std::sqrt(variance / 0.0115), 1e-3);
  }
}

TEST(Spread, StillFollowsItsPlayoutsAfterMillions) {
  Spread spread;
  spread.start_with(0.3F);
  spread.add(Moments::of(0.3F, 50'000'000), 50'000'000);
  for (int playout = 0; playout < 500'000; ++playout) spread.add(Moments::of(playout % 2 == 0 ? 0.5F : 0.7F, 1), 1);
  EXPECT_NEAR(spread.mean(), 0.6, 1e-3);
  EXPECT_NEAR(spread.relative_deviation(0.6F), 0.1 / std::sqrt(0.0115), 0.02);
}

}  // namespace
}  // namespace tokin::mcts
