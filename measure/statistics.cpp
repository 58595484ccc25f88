#include "measure/statistics.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "measure/wilson.h"

namespace tokin::measure {
namespace {

constexpr double kInfiniteElo = std::numeric_limits<double>::infinity();

double elo_of_share(double share) { return 400 * std::log10(share / (1 - share)); }
double share_of_elo(double elo) { return 1 / (1 + std::pow(10, -elo / 400)); }
double squared(double number) { return number * number; }

// Up to a constant, the log-likelihood of the counts under the likeliest distribution with the given mean share. That
// distribution is count / (1 + multiplier * (share - mean)), for the one multiplier that gives it this mean.
double profile_log_likelihood(const PairCounts& pairs, double mean) {
  const auto sum = [&](const auto& term) {
    // An outcome that has not been seen is still possible.
    constexpr double kUnseen = 1e-3;
    double total = 0;
    for (int index = 0; index < 5; ++index) total += std::max<double>(pairs[index], kUnseen) * term(index / 4.0 - mean);
    return total;
  };
  double low = -1 / (1 - mean);
  double high = 1 / mean;
  for (int step = 0; step < 48; ++step) {
    const double middle = (low + high) / 2;
    (sum([&](double gap) { return gap / (1 + middle * gap); }) > 0 ? low : high) = middle;
  }
  return -sum([&](double gap) { return std::log1p((low + high) / 2 * gap); });
}

}  // namespace

double Sprt::bound() const { return std::log((1 - error_rate) / error_rate); }

double Sprt::log_likelihood_ratio(const PairCounts& pairs) const {
  return profile_log_likelihood(pairs, share_of_elo(elo1)) - profile_log_likelihood(pairs, share_of_elo(elo0));
}

void Scoreboard::add(int game, float points) {
  if (game >= std::ssize(points_)) points_.resize(game / 2 * 2 + 2);
  points_[game] = points;
  total_.add(points);
  by_color_[color_of_first(game)].add(points);
  const int half_points = static_cast<int>(2 * points);
  if (const auto both = half_points_of_pair(game / 2)) {
    ++pairs_[*both];
    --singles_[*both - half_points];
  } else {
    ++singles_[half_points];
  }
  advance_sprt();
}

std::optional<int> Scoreboard::half_points_of_pair(int pair) const {
  if (2 * pair >= std::ssize(points_)) return std::nullopt;
  const auto as_black = points_[2 * pair];
  const auto as_white = points_[2 * pair + 1];
  if (!as_black || !as_white) return std::nullopt;
  return static_cast<int>(2 * (*as_black + *as_white));
}

void Scoreboard::advance_sprt() {
  while (sprt_ && sprt_state_.decision == SprtState::Decision::kNone) {
    const auto half_points = half_points_of_pair(tested_pairs_);
    if (!half_points) return;
    ++tested_pairs_;
    ++sprt_state_.pairs[*half_points];
    sprt_state_.ratio = sprt_->log_likelihood_ratio(sprt_state_.pairs);
    if (sprt_state_.ratio >= sprt_->bound()) sprt_state_.decision = SprtState::Decision::kElo1;
    if (sprt_state_.ratio <= -sprt_->bound()) sprt_state_.decision = SprtState::Decision::kElo0;
  }
}

// Wilson's interval assumes independent games without draws. So the variance is measured between pairs, and the
// interval is that of the number of such games which would have this variance.
Strength Scoreboard::strength() const {
  const double games = total_.games();
  if (games == 0) return {.low = -kInfiniteElo, .high = kInfiniteElo};
  const double share = total_.points() / games;
  const double coin_variance = share * (1 - share);

  double effective_games = games;
  if (coin_variance > 0) {
    // Without these imagined games, a few pairs with equal scores would have no variance, and the interval no width.
    constexpr double kPriorGames = 4;
    double squares = kPriorGames * coin_variance;
    for (int index = 0; index < 5; ++index) squares += pairs_[index] * squared(index / 2.0 - 2 * share);
    for (int index = 0; index < 3; ++index) squares += singles_[index] * squared(index / 2.0 - share);
    effective_games *= coin_variance * (games + kPriorGames) / squares;
  }

  const Interval shares = wilson_interval(share, effective_games);
  return {.elo = elo_of_share(std::clamp(share, 0.25 / games, 1 - 0.25 / games)),
          .low = share == 0 ? -kInfiniteElo : elo_of_share(shares.low),
          .high = share == 1 ? kInfiniteElo : elo_of_share(shares.high),
          .superiority = std::erfc((0.5 - share) * std::sqrt(2 * effective_games)) / 2};
}

}  // namespace tokin::measure
