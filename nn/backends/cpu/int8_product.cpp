#include "nn/backends/cpu/int8_product.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "nn/backends/cpu/dot_products.h"

namespace tokin::nn::cpu {
namespace {

constexpr int kLaneBytes = 4;

// Two vectors of a strip's outputs. All pointers are to the first of these outputs.
template <class Dots>
struct Int8Columns {
  using Floats = typename Dots::Floats;
  using Ints = typename Dots::Ints;
  static constexpr int kWidth = 2 * kLanes<Floats>;
  // The sums fill 18 of AVX-512's 32 registers, or 12 of the others' 16.
  static constexpr int kMostRows = kLanes<Floats> == 16 ? 9 : 6;

  const std::byte* weights;
  int row_bytes;
  const std::int32_t* starts;
  const float* scales;
  const float* bias;

  template <int kRows>
  [[gnu::always_inline]] void multiply(const std::byte* codes, float* out) const {
    std::array<Ints, 2 * kRows> sums;
#pragma GCC unroll 18
    for (int sum = 0; sum < 2 * kRows; ++sum) sums[sum] = load<Ints>(starts + sum % 2 * kLanes<Floats>);
    const std::byte* const end = codes + row_bytes;
    const std::byte* line = weights;
    do {
      const Ints left = load<Ints>(line);
      const Ints right = load<Ints>(line + sizeof left);
#pragma GCC unroll 9
      for (int row = 0; row < kRows; ++row) {
        Ints inputs;
        Dots::broadcast(load<std::int32_t>(codes + row * row_bytes), inputs);
        Dots::add_products(sums[2 * row], inputs, left);
        Dots::add_products(sums[2 * row + 1], inputs, right);
      }
      line += kStrip * kLaneBytes;
      codes += kLaneBytes;
    } while (codes != end);
    const std::array factors = {load<Floats>(scales), load<Floats>(scales + kLanes<Floats>)};
    const std::array terms = {load<Floats>(bias), load<Floats>(bias + kLanes<Floats>)};
#pragma GCC unroll 18
    for (int sum = 0; sum < 2 * kRows; ++sum) {
      store(__builtin_convertvector(sums[sum], Floats) * factors[sum % 2] + terms[sum % 2],
            out + sum / 2 * kStrip + sum % 2 * kLanes<Floats>);
    }
  }
};

}  // namespace

int code_bytes(InstructionSet set) {
  int bytes = 0;
  with_dot_products(set, [&]<class Dots>() { bytes = sizeof(typename Dots::Code); });
  return bytes;
}

Int8Matrix::Int8Matrix(const Layer& layer, InstructionSet set)
    : set_(set),
      row_bytes_(layer.taps * layer.inputs * code_bytes(set)),
      weights_(static_cast<std::size_t>(layer.outputs) * row_bytes_),
      starts_(layer.outputs),
      bias_(layer.bias.begin(), layer.bias.end()) {
  const Quantization& quantization = layer.quantization.value();
  scales_.assign(quantization.output_scales.begin(), quantization.output_scales.end());
  with_dot_products(set, [&]<class Dots>() {
    using Weight = std::make_signed_t<typename Dots::Code>;
    for (int output = 0; output < layer.outputs; ++output) {
      std::byte* const first = &weights_[output / kStrip * kStrip * row_bytes_ + output % kStrip * kLaneBytes];
      for (int input = 0; input < layer.taps * layer.inputs; ++input) {
        const auto weight = static_cast<Weight>(std::lrint(layer.weights[layer.index(output, 0, input)]));
        const std::size_t place = input * sizeof weight;
        store(weight, first + place / kLaneBytes * kLaneBytes * kStrip + place % kLaneBytes);
        starts_[output] -= weight * static_cast<int>(quantization.zero_point);
      }
    }
  });
}

void Int8Matrix::multiply_strip(int strip, const std::byte* codes, Strip& out) const {
  with_dot_products(set_, [=, this, results = out.data()]<class Dots>() {
    using Columns = Int8Columns<Dots>;
    constexpr int kRows = Columns::kMostRows;
    const int row_bytes = row_bytes_;
    const std::byte* const weights = &weights_[strip * kStrip * row_bytes];
    // A network's weights exceed the second-level cache, so the next strip is fetched bit by bit during this one.
    const std::byte* ahead = weights + kStrip * row_bytes;
    const std::byte* const end = std::min(ahead - weights, weights_.data() + weights_.size() - ahead) + ahead;
    const int lines_ahead = 1 + Columns::kWidth * row_bytes / (kSquares / kRows * kCacheLine);
    for (int column = 0; column < kStrip; column += Columns::kWidth) {
      const int output = strip * kStrip + column;
      const Columns columns{weights + column * kLaneBytes, row_bytes, &starts_[output], &scales_[output],
                            &bias_[output]};
      int row = 0;
      for (; row + kRows <= kSquares; row += kRows) {
        for (int line = 0; line < lines_ahead && ahead != end; ++line, ahead += kCacheLine)
          __builtin_prefetch(ahead, 0, 2);
        columns.template multiply<kRows>(codes + row * row_bytes, results + row * kStrip + column);
      }
      if constexpr (kSquares % kRows > 0)
        columns.template multiply<kSquares % kRows>(codes + row * row_bytes, results + row * kStrip + column);
    }
  });
}

void gather_windows(const std::byte* codes, int inputs, float zero_point, InstructionSet set, std::byte* windows) {
  with_dot_products(set, [=]<class Dots>() {
    const auto zero = static_cast<typename Dots::Code>(zero_point);
    const std::size_t bytes = inputs * sizeof zero;
    for (int index = 0; index < kSquares * 9; ++index) {
      std::byte* const to = windows + index * bytes;
      if (const int seen = square_at_tap(index / 9, index % 9); seen >= 0) {
        std::copy_n(codes + seen * bytes, bytes, to);
      } else {
        for (int input = 0; input < inputs; ++input) store(zero, to + input * sizeof zero);
      }
    }
  });
}

}  // namespace tokin::nn::cpu
