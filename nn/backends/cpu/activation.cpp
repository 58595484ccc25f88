#include "nn/backends/cpu/activation.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "nn/backends/cpu/simd.h"

namespace tokin::nn::cpu {
namespace {

// exp(x) = 2^n exp(r) for the nearest whole n, which leaves r small enough for seven terms of Taylor's series.
template <class Floats>
[[gnu::always_inline]] inline Floats clamped_exp(Floats x) {
  using Ints = decltype(x < Floats{});
  constexpr float kLimit = 80;
  // Adding this rounds to a whole number, and leaves it in the lowest bits with the bias of a float's exponent.
  constexpr float kRounder = (3 << 22) + 127;
  x = x < -kLimit ? Floats{} - kLimit : x;
  x = x > kLimit ? Floats{} + kLimit : x;
  const Floats rounded = x * std::numbers::log2e_v<float> + kRounder;
  const Floats r = x - (rounded - kRounder) * std::numbers::ln2_v<float>;
  const Floats series =
      1 + r * (1 + r * (1.0F / 2 + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720))))));
  return series * reinterpret_cast<Floats>(reinterpret_cast<Ints>(rounded) << 23);
}

template <class Floats>
[[gnu::always_inline]] inline void activate_vector(float* values, Activation activation) {
  const auto x = load<Floats>(values);
  store(activation == Activation::kRelu ? (x < 0 ? Floats{} : x) : x / (1 + clamped_exp(-x)), values);
}

}  // namespace

void activate(std::span<float> values, Activation activation, InstructionSet set) {
  if (activation == Activation::kNone) return;
  vectorize(set, [=]<class Floats>() {
    std::span<float> rest = values;
    for (; rest.size() >= kLanes<Floats>; rest = rest.subspan(kLanes<Floats>)) {
      activate_vector<Floats>(rest.data(), activation);
    }
    std::array<float, kLanes<Floats>> last{};
    std::ranges::copy(rest, last.begin());
    activate_vector<Floats>(last.data(), activation);
    std::copy_n(last.begin(), rest.size(), rest.begin());
  });
}

}  // namespace tokin::nn::cpu
