#include "measure/response_surface.h"

#include <Eigen/Cholesky>
#include <cmath>
#include <numbers>

#include "measure/wilson.h"

namespace tokin::measure {
namespace {

constexpr double kEloPerLogit = 400 / std::numbers::ln10;

Eigen::VectorXd quadratic_terms(const Point& point) {
  std::vector<double> terms = point;
  for (std::size_t row = 0; row < point.size(); ++row) {
    for (std::size_t column = 0; column <= row; ++column) terms.push_back(point[row] * point[column]);
  }
  return Eigen::Map<Eigen::VectorXd>(terms.data(), std::ssize(terms));
}

}  // namespace

ResponseSurface::ResponseSurface(std::span<const Trial> trials) : dimensions_(trials.front().first.size()) {
  // Logistic regression by Newton's method, with a standard normal prior, which keeps the weights finite on few games.
  constexpr int kIterations = 12;
  const Eigen::Index size = quadratic_terms(trials.front().first).size();
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(size);
  Eigen::MatrixXd curvature;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    curvature = Eigen::MatrixXd::Identity(size, size);
    Eigen::VectorXd slope = -weights;
    for (const Trial& trial : trials) {
      const Eigen::VectorXd terms = quadratic_terms(trial.first) - quadratic_terms(trial.second);
      const double expected = 1 / (1 + std::exp(-weights.dot(terms)));
      slope += (trial.points - expected) * terms;
      curvature += expected * (1 - expected) * terms * terms.transpose();
    }
    weights += curvature.llt().solve(slope);
  }
  const Eigen::MatrixXd covariance = curvature.llt().solve(Eigen::MatrixXd::Identity(size, size));
  weights_.assign(weights.data(), weights.data() + weights.size());
  covariance_.assign(covariance.data(), covariance.data() + covariance.size());
}

ResponseSurface::Gain ResponseSurface::gain(const Point& point, const Point& baseline) const {
  const Eigen::VectorXd terms = quadratic_terms(point) - quadratic_terms(baseline);
  const Eigen::Map<const Eigen::VectorXd> weights(weights_.data(), terms.size());
  const Eigen::Map<const Eigen::MatrixXd> covariance(covariance_.data(), terms.size(), terms.size());
  return {kEloPerLogit * weights.dot(terms),
          kDeviationsFor95 * kEloPerLogit * std::sqrt(terms.dot(covariance * terms))};
}

Point ResponseSurface::best() const {
  // One coordinate at a time, over a grid: the maximum may lie on the edge of the range.
  constexpr int kSweeps = 50;
  constexpr int kSteps = 50;
  Point best(dimensions_, 0);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (std::size_t axis = 0; axis < dimensions_; ++axis) {
      Point point = best;
      for (int step = -kSteps; step <= kSteps; ++step) {
        point[axis] = static_cast<double>(step) / kSteps;
        if (gain(point, best).elo > 0) best = point;
      }
    }
  }
  return best;
}

}  // namespace tokin::measure
