#pragma once

#include <numbers>
#include <span>

#include "nn/activation.h"
#include "nn/backends/cpu/simd.h"

namespace tokin::nn::cpu {

// Adding this rounds to a whole number n, and leaves n in the lowest bits with the bias of a float's exponent.
constexpr float kExponentRounder = (3 << 22) + 127;

// 2^n, from such a sum.
template <class Floats>
[[gnu::always_inline]] inline Floats power_of_two(Floats rounded) {
  return reinterpret_cast<Floats>(reinterpret_cast<IntsLike<Floats>>(rounded) << 23);
}

// exp(x) = 2^n exp(r) for the nearest whole n, which leaves r small enough for seven terms of Taylor's series.
template <class Floats>
[[gnu::always_inline]] inline Floats clamped_exp(Floats x) {
  constexpr float kLimit = 80;
  x = x < -kLimit ? Floats{} - kLimit : x;
  x = x > kLimit ? Floats{} + kLimit : x;
  const Floats rounded = x * std::numbers::log2e_v<float> + kExponentRounder;
  const Floats r = x - (rounded - kExponentRounder) * std::numbers::ln2_v<float>;
  const Floats series =
      1 + r * (1 + r * (1.0F / 2 + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720))))));
  return series * power_of_two(rounded);
}

template <class Floats>
[[gnu::always_inline]] inline Floats activated(Floats x, Activation activation) {
  if (activation == Activation::kNone) return x;
  return activation == Activation::kRelu ? (x < 0 ? Floats{} : x) : x / (1 + clamped_exp(-x));
}

// In place. A value's result does not depend on where in the span it lies.
void activate(std::span<float> values, Activation activation, InstructionSet set = best_instruction_set());

}  // namespace tokin::nn::cpu
