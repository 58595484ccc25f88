#include "nn/backends/cpu/int8_product.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "nn/backends/cpu/dot_products.h"

namespace tokin::nn::cpu {
namespace {

constexpr int kLaneBytes = 4;

// Where a strip keeps its first output's weight for a place in the row.
constexpr std::size_t weight_offset(std::size_t place) {
  return place / kLaneBytes * kLaneBytes * kStrip + place % kLaneBytes;
}

// Where products saturate: writes the integers from which a strip's sums start.
template <class Dots>
[[gnu::always_inline]] inline void write_starts(const Int8Inputs& inputs, const std::uint8_t* weights, float* starts) {
  using Ints = typename Dots::Ints;
  constexpr int kStep = kLanes<typename Dots::Floats>;
  for (int square = 0; square < kSquares; ++square) {
    Ints start;
    Dots::broadcast(-inputs.offset_sum(square), start);
    for (int output = 0; output < kStrip; output += kStep) store(start, starts + square * kStrip + output);
  }
  for (const auto [square, place, input] : inputs.outliers()) {
    Ints factors;
    Dots::broadcast(input, factors);
    const int byte = place & (kLaneBytes - 1);
    for (int output = 0; output < kStrip; output += kStep) {
      float* const start = starts + square * kStrip + output;
      const Ints lanes = load<Ints>(weights + weight_offset(place - byte) + output * kLaneBytes);
      store(load<Ints>(start) + factors * (lanes >> 8 * byte & 0xFF), start);
    }
  }
}

// Two vectors of a strip's outputs. All pointers are to the first of these outputs.
template <class Dots>
struct Int8Columns {
  using Floats = typename Dots::Floats;
  using Ints = typename Dots::Ints;
  static constexpr int kWidth = 2 * kLanes<Floats>;

  const std::uint8_t* weights;
  int row_bytes;
  const std::int32_t* starts;
  const float* scales;
  const float* bias;

  template <int kRows>
  [[gnu::always_inline]] void multiply(const std::uint8_t* rows, float* out) const {
    const auto place_of = [=](int sum) { return out + sum / 2 * kStrip + sum % 2 * kLanes<Floats>; };
    std::array<Ints, 2 * kRows> sums;
#pragma GCC unroll 18
    for (int sum = 0; sum < 2 * kRows; ++sum)
      sums[sum] = Dots::kSaturates ? load<Ints>(place_of(sum)) : load<Ints>(starts + sum % 2 * kLanes<Floats>);
    const std::uint8_t* const end = rows + row_bytes;
    const std::uint8_t* line = weights;
    do {
      const Ints left = load<Ints>(line);
      const Ints right = load<Ints>(line + sizeof left);
#pragma GCC unroll 9
      for (int row = 0; row < kRows; ++row) {
        Ints inputs;
        Dots::broadcast(load<std::int32_t>(rows + row * row_bytes), inputs);
        Dots::add_products(sums[2 * row], inputs, left);
        Dots::add_products(sums[2 * row + 1], inputs, right);
      }
      line += kStrip * kLaneBytes;
      rows += kLaneBytes;
    } while (rows != end);
    const std::array factors = {load<Floats>(scales), load<Floats>(scales + kLanes<Floats>)};
    const std::array terms = {load<Floats>(bias), load<Floats>(bias + kLanes<Floats>)};
#pragma GCC unroll 18
    for (int sum = 0; sum < 2 * kRows; ++sum)
      store(__builtin_convertvector(sums[sum], Floats) * factors[sum % 2] + terms[sum % 2], place_of(sum));
  }
};

}  // namespace

Int8Matrix::Int8Matrix(const Layer& layer, InstructionSet set)
    : set_(set),
      row_bytes_(layer.taps * layer.inputs),
      weights_(layer.weights.size()),
      starts_(layer.outputs),
      bias_(layer.bias.begin(), layer.bias.end()) {
  const Quantization& quantization = layer.quantization.value();
  scales_.assign(quantization.output_scales.begin(), quantization.output_scales.end());
  const int offset = products_saturate(set) ? Int8Inputs::kWeightOffset : 0;
  for (int output = 0; output < layer.outputs; ++output) {
    std::uint8_t* const first = &weights_[output / kStrip * kStrip * row_bytes_ + output % kStrip * kLaneBytes];
    for (int place = 0; place < row_bytes_; ++place) {
      const auto weight = static_cast<std::int8_t>(std::lrint(layer.weights[layer.index(output, 0, place)]));
      first[weight_offset(place)] = static_cast<std::uint8_t>(weight + offset);
      starts_[output] -= weight * static_cast<int>(quantization.zero_point);
    }
  }
}

void Int8Matrix::multiply_strip(int strip, const Int8Inputs& inputs, Strip& out) const {
  with_dot_products(set_, [&]<class Dots>() {
    using Columns = Int8Columns<Dots>;
    constexpr int kRows = Dots::kRows;
    const int row_bytes = row_bytes_;
    const std::uint8_t* const rows = inputs.rows();
    const std::uint8_t* const weights = &weights_[strip * kStrip * row_bytes];
    float* const results = out.data();
    if constexpr (Dots::kSaturates) write_starts<Dots>(inputs, weights, results);
    // A network's weights exceed the second-level cache, so the next strip is fetched bit by bit during this one.
    const std::uint8_t* ahead = weights + kStrip * row_bytes;
    const std::uint8_t* const end = std::min(ahead - weights, weights_.data() + weights_.size() - ahead) + ahead;
    const int lines_ahead = 1 + Columns::kWidth * row_bytes / (kSquares / kRows * kCacheLine);
    for (int column = 0; column < kStrip; column += Columns::kWidth) {
      const int output = strip * kStrip + column;
      const Columns columns{weights + column * kLaneBytes, row_bytes, &starts_[output], &scales_[output],
                            &bias_[output]};
      int row = 0;
      for (; row + kRows <= kSquares; row += kRows) {
        for (int line = 0; line < lines_ahead && ahead != end; ++line, ahead += kCacheLine)
          __builtin_prefetch(ahead, 0, 2);
        columns.template multiply<kRows>(rows + row * row_bytes, results + row * kStrip + column);
      }
      if constexpr (kSquares % kRows > 0)
        columns.template multiply<kSquares % kRows>(rows + row * row_bytes, results + row * kStrip + column);
    }
  });
}

}  // namespace tokin::nn::cpu
