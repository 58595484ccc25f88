#pragma once

#include <algorithm>
#include <array>

#include "nn/backends/cpu/simd.h"
#include "nn/backends/cpu/tensor.h"
#include "nn/operations.h"

namespace tokin::nn::cpu {

// out[row][output] = bias[output] + the sum of in[row][input] * weights[input][output], for one strip of outputs.
struct StripProduct {
  const float* weights;
  // May be null.
  const float* bias = nullptr;
  const float* in;
  int inputs;
  // From one row of `in` to the next, and from one input to the next.
  int row_stride = inputs;
  int input_stride = 1;
  float* out;
  int out_stride = kStrip;

  // Every row is summed in the same order, whatever their number.
  template <class Floats>
  [[gnu::always_inline]] void run(int rows) const {
    // The sums fill 18 of AVX-512's 32 registers, or 12 of the others' 16.
    constexpr int kRows = kLanes<Floats> == 16 ? 9 : 3;
    constexpr int kVectors = std::min(4, kStrip / kLanes<Floats>);
    for (int output = 0; output < kStrip; output += kVectors * kLanes<Floats>) {
      int row = 0;
      for (; row + kRows <= rows; row += kRows) run_block<Floats, kRows, kVectors>(row, output);
      for (; kRows > 4 && row + 4 <= rows; row += 4) run_block<Floats, 4, kVectors>(row, output);
      for (; row < rows; ++row) run_block<Floats, 1, kVectors>(row, output);
    }
  }

  // A part whose sums fit in registers.
  template <class Floats, int kRows, int kVectors>
  [[gnu::always_inline]] void run_block(int row, int output) const {
    const auto column = [=](int sum) { return output + sum / kRows * kLanes<Floats>; };
    std::array<Floats, kRows * kVectors> sums;
#pragma GCC unroll 18
    for (int sum = 0; sum < kRows * kVectors; ++sum)
      sums[sum] = bias == nullptr ? Floats{} : load<Floats>(bias + column(sum));
    const float* factors = in + row * row_stride;
    const float* const end = weights + inputs * kStrip;
    for (const float* line = weights; line != end; line += kStrip, factors += input_stride) {
#pragma GCC unroll 18
      for (int sum = 0; sum < kRows * kVectors; ++sum)
        sums[sum] += load<Floats>(line + column(sum)) * factors[sum % kRows * row_stride];
    }
    float* const first = out + row * out_stride;
    const int stride = out_stride;
#pragma GCC unroll 18
    for (int sum = 0; sum < kRows * kVectors; ++sum) store(sums[sum], first + sum % kRows * stride + column(sum));
  }
};

// A matrix of FP32 weights laid out as the product reads it, with a bias.
class PackedMatrix {
 public:
  PackedMatrix(int outputs, int inputs);
  // The inputs of all its taps make one row.
  explicit PackedMatrix(const Layer& layer);

  float& at(int output, int input);
  // `in` is [row][input], and `out` is [row][output].
  void multiply(const float* in, int rows, float* out, InstructionSet set) const;
  // Only one strip of the outputs, whose rows lie `out_stride` apart.
  void multiply_strip(int strip, const float* in, int rows, float* out, int out_stride, InstructionSet set) const;

 private:
  int outputs_;
  int inputs_;
  // [strip][input][output within the strip]
  AlignedFloats weights_;
  // Empty for none.
  std::vector<float> bias_;
};

}  // namespace tokin::nn::cpu
