#pragma once

#include <algorithm>
#include <atomic>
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

// The mean of the values of the playouts through a node, and how far they lie apart.
class Spread {
 public:
  // Forgets all playouts but one.
  void start_with(float value) {
    mean_.store(value, std::memory_order_relaxed);
    variance_ = 0;
    count_ = 1;
  }

  void add(const Moments& moments, int playouts) {
    // Beyond this the old playouts fade, or a new one would be lost in the floats' rounding.
    constexpr float kMostCounted = 1 << 16;
    const auto more = static_cast<float>(playouts);
    count_ = std::min(count_, kMostCounted) + more;
    const float share = 1 / count_;
    const float centre = mean() - 0.5F;
    const float step = (moments.sum - more * centre) * share;
    const float squares = moments.square_sum - centre * (2 * moments.sum - more * centre);
    mean_.store(mean() + step, std::memory_order_relaxed);
    variance_ = std::max(0.0F, variance_ + (squares - more * variance_) * share - step * step);
  }

  // Only this may be called while another thread adds.
  float mean() const { return mean_.load(std::memory_order_relaxed); }

  // Their standard deviation, divided by that of a typical node. While there are few playouts, a guess dominates, which
  // is the larger the nearer the node's `value` is to 0.5.
  float relative_deviation(float value) const {
    constexpr float kUsualVariance = 0.0115F;
    constexpr float kPriorCount = 3;
    constexpr float kPriorWhenEven = 1.25F;
    const float prior = kPriorWhenEven * std::max(0.1F, 4 * value * (1 - value));
    const float squares = variance_ * count_;
    const float deviation = std::sqrt((squares / kUsualVariance + kPriorCount * prior) / (count_ - 1 + kPriorCount));
    // Playouts that all end in one repetition do not differ at all, and the other moves must still get their turn.
    constexpr float kLeast = 0.2F;
    return std::max(kLeast, deviation);
  }

 private:
  std::atomic<float> mean_ = 0;
  float variance_ = 0;
  float count_ = 0;
};

}  // namespace tokin::mcts
