#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

// The 8-bit format E4M3: a sign, four bits of exponent and three of fraction.
namespace tokin::nn {

constexpr float kLargestFp8 = 448;

// To the nearest, ties to even; beyond the range, to its end.
inline std::uint8_t to_fp8(float value) {
  const float size = std::min(std::abs(value), kLargestFp8);
  const int exponent = std::ilogb(std::max(size, 1.0F / 64));
  const int eighths = static_cast<int>(std::lrint(std::ldexp(size, 3 - exponent)));
  return static_cast<std::uint8_t>((value < 0 ? 128 : 0) + (exponent + 6) * 8 + eighths);
}

inline float from_fp8(std::uint8_t code) {
  const int exponent = std::max(code >> 3 & 15, 1) - 7;
  const int eighths = (code & 127) - (exponent + 6) * 8;
  return std::ldexp(static_cast<float>(code < 128 ? eighths : -eighths), exponent - 3);
}

}  // namespace tokin::nn
