#pragma once

#include <algorithm>
#include <cmath>

namespace tokin {

// dlshogi's scale between scores and winning chances, which the training formats share.
constexpr double kScoreScale = 756.0865;
constexpr int kWinningScore = 30000;

inline double value_of_score(double score) { return 1 / (1 + std::exp(-score / kScoreScale)); }

inline int score_of_value(double value, double scale = kScoreScale) {
  if (value <= 0 || value >= 1) return value <= 0 ? -kWinningScore : kWinningScore;
  return static_cast<int>(std::clamp<double>(scale * std::log(value / (1 - value)), -kWinningScore, kWinningScore));
}

}  // namespace tokin
