#include "measure/clustered_mean.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace tokin::measure {

void ClusteredMean::add(std::uint64_t game, double value) {
  if (game != game_) close_game();
  game_ = game;
  game_count_ += 1;
  game_sum_ += value;
  ++count_;
  sum_ += value;
  squares_ += value * value;
}

void ClusteredMean::close_game() {
  if (game_count_ == 0) return;
  games_ += 1;
  sum_sum_ += game_sum_ * game_sum_;
  sum_count_ += game_sum_ * game_count_;
  count_count_ += game_count_ * game_count_;
  game_count_ = game_sum_ = 0;
}

std::optional<double> ClusteredMean::mean() const {
  return count_ == 0 ? std::nullopt : std::optional(sum_ / static_cast<double>(count_));
}

// A few games can have equal means by chance, so it is never taken to be less than that of independent positions.
double ClusteredMean::variance_of_mean() const {
  const auto count = static_cast<double>(count_);
  const double average = sum_ / count;
  const double between_games =
      (sum_sum_ - 2 * average * sum_count_ + average * average * count_count_) * games_ / (games_ - 1);
  const double between_positions = (squares_ - average * sum_) * count / (count - 1);
  return std::max({0.0, between_games, between_positions}) / (count * count);
}

// Wilson's interval for the number of independent trials that would have the measured variance. As that is estimated
// from the games, the deviations come from Student's distribution.
std::optional<Interval> ClusteredMean::interval(Interval range) const {
  ClusteredMean all = *this;
  all.close_game();
  if (all.games_ < 2) return std::nullopt;
  const double width = range.high - range.low;
  const double share = std::clamp((*mean() - range.low) / width, 0.0, 1.0);
  const double coin_variance = share * (1 - share);
  const double variance = all.variance_of_mean() / (width * width);
  Interval shares{share, share};
  if (coin_variance == 0) {
    // All hits or all misses do not show how alike a game's positions are, so each game counts as one trial,
    // weighted by its positions.
    shares = wilson_interval(share, std::pow(static_cast<double>(count_), 2) / all.count_count_);
  } else if (variance > 0) {
    const double deviations = boost::math::quantile(boost::math::students_t(all.games_ - 1), 0.975);
    shares = wilson_interval(share, coin_variance / variance, deviations);
  }
  return Interval{range.low + width * shares.low, range.low + width * shares.high};
}

}  // namespace tokin::measure
