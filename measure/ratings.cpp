#include "measure/ratings.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <map>
#include <numbers>

#include "measure/wilson.h"

// An engine's strength is its rating in logits: it expects 1 / (1 + exp(-lead)) points a game. A contrast is a vector
// that sums to 0, such as "this engine less the average". Only its product with the strengths is determined by games.
namespace tokin::measure {
namespace {

using Eigen::VectorXd;

// All the games between two engines.
struct Meeting {
  int first = 0;
  int second = 0;
  // The first's points and the games, in all and by opening.
  struct Score {
    double points = 0;
    double games = 0;
  };
  Score total;
  std::map<int, Score> by_opening;
  // One engine won every game, and no other games bound its lead.
  bool is_unbounded = false;

  double lead(const VectorXd& values) const { return values[first] - values[second]; }
  double expected(const VectorXd& strengths) const { return 1 / (1 + std::exp(-lead(strengths))); }
};

std::vector<Meeting> meetings_of(std::span<const RatedGame> games) {
  std::map<std::pair<int, int>, Meeting> by_engines;
  for (const RatedGame& game : games) {
    Meeting& meeting = by_engines[std::minmax(game.first, game.second)];
    std::tie(meeting.first, meeting.second) = std::minmax(game.first, game.second);
    for (Meeting::Score* score : {&meeting.total, &meeting.by_opening[game.opening]}) {
      score->points += game.first == meeting.first ? game.points : 1 - game.points;
      score->games += 1;
    }
  }
  std::vector<Meeting> meetings;
  meetings.reserve(by_engines.size());
  for (auto& entry : by_engines) meetings.push_back(std::move(entry.second));
  return meetings;
}

// Which engines lead to which, by steps from one to another that `is_step(points that it took from the other)` allows.
class Paths {
 public:
  Paths(int engines, std::span<const Meeting> meetings, bool (*is_step)(double points))
      : has_path_(engines, std::vector<bool>(engines)) {
    for (const Meeting& meeting : meetings) {
      has_path_[meeting.first][meeting.second] = is_step(meeting.total.points);
      has_path_[meeting.second][meeting.first] = is_step(meeting.total.games - meeting.total.points);
    }
    for (int via = 0; via < engines; ++via) {
      has_path_[via][via] = true;
      for (std::vector<bool>& from : has_path_) {
        for (int to = 0; from[via] && to < engines; ++to) from[to] = from[to] || has_path_[via][to];
      }
    }
  }

  bool leads(int from, int to) const { return has_path_[from][to]; }

  // The engines with paths both to and from this one, itself included, in order.
  std::vector<int> circle_of(int engine) const {
    std::vector<int> circle;
    for (int other = 0; other < std::ssize(has_path_); ++other) {
      if (leads(engine, other) && leads(other, engine)) circle.push_back(other);
    }
    return circle;
  }

 private:
  std::vector<std::vector<bool>> has_path_;
};

// The fit of one group. Games bound the differences within a tier: engines that took points off each other, directly or
// through others. Between two tiers, one won every game.
class GroupFit {
 public:
  GroupFit(int engines, std::vector<Meeting> meetings)
      : meetings_(std::move(meetings)),
        took_points_(engines, meetings_, [](double points) { return points > 0; }),
        anchor_(engines) {
    for (int engine = 0; engine < engines; ++engine) {
      const std::vector<int> tier = took_points_.circle_of(engine);
      tiers_.push_back(tier.front());
      anchor_[engine] = static_cast<double>(tier.size());
    }
    anchor_ = (anchor_.array() == anchor_.maxCoeff()).cast<double>();
    anchor_ /= anchor_.sum();
    soften_sweeps();
    strengths_ = VectorXd::Zero(engines);
    maximize(strengths_, nullptr);
    covariance_ = newton_system(strengths_).curvature.llt().solve(Eigen::MatrixXd::Identity(engines, engines));
  }

  Rating rating_of(int engine) const {
    constexpr double kEloOfALogit = 400 / std::numbers::ln10;
    VectorXd contrast = -anchor_;
    contrast[engine] += 1;
    Rating rating{.elo = kEloOfALogit * contrast.dot(strengths_)};
    const double deviations = kDeviationsFor95 * std::sqrt(dispersion(contrast));
    if (is_bounded(engine, /*from_above=*/false)) rating.low = rating.elo - kEloOfALogit * reach(-contrast, deviations);
    if (is_bounded(engine, /*from_above=*/true)) rating.high = rating.elo + kEloOfALogit * reach(contrast, deviations);
    return rating;
  }

 private:
  struct NewtonSystem {
    VectorXd slope;
    Eigen::MatrixXd curvature;
  };

  // As in a match, a sweep counts as a quarter of a point less. A tier shares that quarter among its opponents, or it
  // would be rated below one that conceded a draw.
  void soften_sweeps() {
    const auto winner = [&](const Meeting& each) { return tiers_[each.total.points > 0 ? each.first : each.second]; };
    const auto loser = [&](const Meeting& each) { return tiers_[each.total.points > 0 ? each.second : each.first]; };
    std::vector<double> won(tiers_.size());
    std::vector<double> lost(tiers_.size());
    for (Meeting& meeting : meetings_) {
      meeting.is_unbounded = tiers_[meeting.first] != tiers_[meeting.second];
      if (!meeting.is_unbounded) continue;
      won[winner(meeting)] += meeting.total.games;
      lost[loser(meeting)] += meeting.total.games;
    }
    for (Meeting& meeting : meetings_) {
      if (!meeting.is_unbounded) continue;
      const double gift = 0.25 * meeting.total.games / std::max(won[winner(meeting)], lost[loser(meeting)]);
      meeting.total.points += meeting.total.points > 0 ? -gift : gift;
    }
  }

  bool is_bounded(int engine, bool from_above) const {
    bool has_other_anchors = false;
    for (int other = 0; other < anchor_.size(); ++other) {
      if (anchor_[other] == 0 || tiers_[other] == tiers_[engine]) continue;
      if (from_above ? took_points_.leads(other, engine) : took_points_.leads(engine, other)) return true;
      has_other_anchors = true;
    }
    return !has_other_anchors;
  }

  // Of the log-likelihood. The constant in the curvature makes it invertible, and changes nothing for a contrast.
  NewtonSystem newton_system(const VectorXd& strengths) const {
    const Eigen::Index size = strengths.size();
    NewtonSystem system{VectorXd::Zero(size), Eigen::MatrixXd::Ones(size, size)};
    for (const Meeting& meeting : meetings_) {
      const double expected = meeting.expected(strengths);
      const double surprise = meeting.total.points - meeting.total.games * expected;
      const double variance = meeting.total.games * expected * (1 - expected);
      system.slope[meeting.first] += surprise;
      system.slope[meeting.second] -= surprise;
      system.curvature(meeting.first, meeting.first) += variance;
      system.curvature(meeting.second, meeting.second) += variance;
      system.curvature(meeting.first, meeting.second) -= variance;
      system.curvature(meeting.second, meeting.first) -= variance;
    }
    return system;
  }

  // Moves the strengths to the likeliest ones, by Newton's method. If a contrast is `held` at its present value,
  // returns by how many standard deviations the games then call for a lower one.
  double maximize(VectorXd& strengths, const VectorXd* held) const {
    constexpr int kMostSteps = 1000;
    double deviations = 0;
    for (int steps = 0; steps < kMostSteps; ++steps) {
      const NewtonSystem system = newton_system(strengths);
      const auto solver = system.curvature.llt();
      VectorXd step = solver.solve(system.slope);
      if (held != nullptr) {
        const VectorXd influence = solver.solve(*held);
        const double variance = held->dot(influence);
        deviations = -held->dot(step) / std::sqrt(variance);
        step -= held->dot(step) / variance * influence;
      }
      double change = 0;
      for (const Meeting& meeting : meetings_) change = std::max(change, std::abs(meeting.lead(step)));
      if (change < 1e-6) break;
      // A step so shortened always raises a logistic likelihood, where a whole one may overshoot.
      strengths += std::log1p(change) / change * step;
    }
    return deviations;
  }

  // How far the contrast can rise until the games deny it by that many deviations. For two engines this is Wilson's
  // interval, and like that it holds up at extreme scores, where the estimate plus or minus its error does not.
  double reach(const VectorXd& contrast, double deviations) const {
    const VectorXd influence = covariance_ * contrast;
    const double variance = contrast.dot(influence);
    const auto excess = [&](double distance) {
      VectorXd strengths = strengths_ + distance / variance * influence;
      return maximize(strengths, &contrast) - deviations;
    };
    std::uintmax_t most_trials = 100;
    const auto is_close = [](double low, double high) { return high - low < 1e-4; };
    const auto [low, high] = boost::math::tools::bracket_and_solve_root(excess, deviations * std::sqrt(variance), 1.25,
                                                                        /*rising=*/true, is_close, most_trials);
    return (low + high) / 2;
  }

  // The contrast's variance, as a multiple of what independent games without draws would give. It is measured between
  // pairs of games, and again between openings, since an engine may be good at one against all its opponents.
  double dispersion(const VectorXd& contrast) const {
    const VectorXd influence = covariance_ * contrast;
    const double coin_variance = contrast.dot(influence);
    double between_pairs = 0;
    double game_variances_squared = 0;
    std::map<int, double> error_by_opening;
    for (const Meeting& meeting : meetings_) {
      const double expected = meeting.expected(strengths_);
      const double weight = meeting.lead(influence);
      const double coin = expected * (1 - expected);
      const double game_variance = weight * weight * coin;
      game_variances_squared += meeting.total.games * game_variance * game_variance;
      if (meeting.is_unbounded) {
        between_pairs += meeting.total.games * game_variance;
        continue;
      }
      const double leverage = coin * meeting.lead(covariance_.col(meeting.first) - covariance_.col(meeting.second));
      for (const auto& [opening, score] : meeting.by_opening) {
        const double error = weight * (score.points - score.games * expected);
        error_by_opening[opening] += error;
        // The fit follows each pair by its leverage, which hides that share of its error. Coins stand in for it.
        between_pairs += error * error + score.games * leverage * score.games * game_variance;
      }
    }
    // Likewise, the fit hides one opening's worth.
    double between_openings = between_pairs / std::max<double>(1, error_by_opening.size());
    for (const auto& entry : error_by_opening) between_openings += entry.second * entry.second;

    // Imagined games keep a few pairs with equal scores from giving an interval of no width.
    constexpr double kPriorGames = 2;
    const double games = coin_variance * coin_variance / game_variances_squared;
    return (games * std::max(between_pairs, between_openings) / coin_variance + kPriorGames) / (games + kPriorGames);
  }

  std::vector<Meeting> meetings_;
  Paths took_points_;
  // By engine: the first engine of its tier.
  std::vector<int> tiers_;
  // The weights of the average that is rated 0: that of the largest tiers. The others' distance is only a convention,
  // and would make every rating as uncertain as itself.
  VectorXd anchor_;
  VectorXd strengths_;
  Eigen::MatrixXd covariance_;
};

}  // namespace

std::vector<Rating> fit_ratings(int engines, std::span<const RatedGame> games) {
  const std::vector<Meeting> meetings = meetings_of(games);
  const Paths met(engines, meetings, [](double /*points*/) { return true; });
  std::vector<Rating> ratings(engines);
  for (int engine = 0, groups = 0; engine < engines; ++engine) {
    const std::vector<int> group = met.circle_of(engine);
    if (group.front() != engine) continue;
    std::vector<Meeting> own;
    for (const Meeting& meeting : meetings) {
      if (!met.leads(engine, meeting.first)) continue;
      Meeting& copy = own.emplace_back(meeting);
      for (int* each : {&copy.first, &copy.second})
        *each = static_cast<int>(std::ranges::find(group, *each) - group.begin());
    }
    if (!own.empty()) {
      const GroupFit fit(static_cast<int>(group.size()), std::move(own));
      for (int place = 0; place < std::ssize(group); ++place) ratings[group[place]] = fit.rating_of(place);
    }
    for (const int member : group) ratings[member].group = groups;
    ++groups;
  }
  return ratings;
}

}  // namespace tokin::measure
