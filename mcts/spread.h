#pragma once

#include <algorithm>
#include <cmath>

namespace tokin::mcts {

// Sums over some playouts of (value - 0.5) and its square. So centred, the opponent's view is a change of sign.
struct Moments {
  float sum = 0;
  float square_sum = 0;

  static Moments of(float value, int playouts) {
    const float sum = (value - 0.5F) * static_cast<float>(playouts);
    return {sum, sum * (value - 0.5F)};
  }
  Moments for_opponent() const { return {-sum, square_sum}; }
  Moments& operator+=(const Moments& other) { return *this = {sum + other.sum, square_sum + other.square_sum}; }
};

// How far the values of the playouts through a node lie apart.
class Spread {
 public:
  void add(const Moments& moments, int playouts) {
    moments_ += moments;
    count_ += static_cast<float>(playouts);
    // Old playouts are given half the weight from time to time, or a long search would outgrow the floats' precision.
    constexpr float kMostCounted = 1 << 16;
    if (count_ < kMostCounted) return;
    moments_ = {moments_.sum / 2, moments_.square_sum / 2};
    count_ /= 2;
  }

  // Their standard deviation, divided by that of a typical node. While there are few playouts, a guess dominates, which
  // is the larger the nearer the node's `value` is to 0.5.
  float relative_deviation(float value) const {
    constexpr float kUsualVariance = 0.0115F;
    constexpr float kPriorCount = 3;
    constexpr float kPriorWhenEven = 1.25F;
    const float prior = kPriorWhenEven * std::max(0.1F, 4 * value * (1 - value));
    const float squares = std::max(0.0F, moments_.square_sum - moments_.sum * moments_.sum / count_);
    const float deviation = std::sqrt((squares / kUsualVariance + kPriorCount * prior) / (count_ - 1 + kPriorCount));
    // Playouts that all end in one repetition do not differ at all, and the other moves must still get their turn.
    constexpr float kLeast = 0.2F;
    return std::max(kLeast, deviation);
  }

 private:
  Moments moments_;
  float count_ = 0;
};

}  // namespace tokin::mcts
