#pragma once

#include <algorithm>
#include <cmath>

namespace tokin::mcts {

// The values of some playouts, each less one half, so that the opponent's view is a change of sign.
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
    // Else the floats would stop counting in a long search.
    constexpr float kMostCounted = 1 << 16;
    if (count_ < kMostCounted) return;
    moments_ = {moments_.sum / 2, moments_.square_sum / 2};
    count_ /= 2;
  }

  // Their standard deviation over the usual one. Until there are a few, it follows how open `value` leaves the game.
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
