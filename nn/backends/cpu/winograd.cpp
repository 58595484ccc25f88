#include "nn/backends/cpu/winograd.h"

#include <Eigen/Core>
#include <array>

#include "nn/backends/cpu/simd.h"
#include "nn/request.h"

namespace tokin::nn::cpu {
namespace {

constexpr int kTile = 5;
constexpr int kPoints = kTile * kTile;
constexpr int kTilesPerBoard = 9;

// The one-dimensional transforms, for the interpolation points 0, 1, -1, 2 and infinity.
constexpr std::array<std::array<double, 3>, kTile> kWeightTransform = {{{1.0 / 2, 0, 0},
                                                                        {-1.0 / 2, -1.0 / 2, -1.0 / 2},
                                                                        {-1.0 / 6, 1.0 / 6, -1.0 / 6},
                                                                        {1.0 / 6, 1.0 / 3, 2.0 / 3},
                                                                        {0, 0, 1}}};

template <class Floats>
[[gnu::always_inline]] inline void transform_inputs(Floats* line, int stride) {
  const Floats a = line[0];
  const Floats b = line[stride];
  const Floats c = line[2 * stride];
  const Floats d = line[3 * stride];
  const Floats e = line[4 * stride];
  line[0] = 2 * (a - c) + (d - b);
  line[stride] = d - c - 2 * b;
  line[2 * stride] = 2 * b - 3 * c + d;
  line[3 * stride] = d - b;
  line[4 * stride] = 2 * (b - d) + (e - c);
}

// Leaves three results in the first three places.
template <class Floats>
[[gnu::always_inline]] inline void transform_outputs(Floats* line, int stride) {
  const Floats sum = line[stride] + line[2 * stride];
  const Floats difference = line[stride] - line[2 * stride];
  line[0] += sum + line[3 * stride];
  line[stride] = difference + 2 * line[3 * stride];
  line[2 * stride] = sum + 4 * line[3 * stride] + line[4 * stride];
}

// Where a point of a tile's window lies among all boards' squares, or -1 off the board. Outputs start at row and
// column 1.
int square_of(int tile, int row, int column) {
  const int file = tile % kTilesPerBoard / 3 * 3 + row - 1;
  const int rank = tile % 3 * 3 + column - 1;
  return file < 0 || file > 8 || rank < 0 || rank > 8 ? -1 : tile / kTilesPerBoard * kSquares + file * 9 + rank;
}

// From `in` to a tile's 25 points, which lie `stride` apart. A vector of channels at a time stays in registers or close
// by.
template <class Floats>
[[gnu::always_inline]] inline void scatter_tile(const float* in, int tile, int channels, float* points, int stride) {
  std::array<int, kPoints> squares{};
  for (int point = 0; point < kPoints; ++point) squares[point] = square_of(tile, point / kTile, point % kTile);
  for (int channel = 0; channel < channels; channel += kLanes<Floats>) {
    std::array<Floats, kPoints> window;
    for (int point = 0; point < kPoints; ++point) {
      window[point] = squares[point] < 0 ? Floats{} : load<Floats>(in + squares[point] * channels + channel);
    }
    for (int line = 0; line < kTile; ++line) transform_inputs(&window[line * kTile], 1);
    for (int line = 0; line < kTile; ++line) transform_inputs(&window[line], kTile);
    for (int point = 0; point < kPoints; ++point)
      store(window[point], points + point * stride + tile * channels + channel);
  }
}

// From a tile's 25 points to its nine squares of `out`.
template <class Floats>
[[gnu::always_inline]] inline void gather_tile(const float* points, int stride, int tile, int channels,
                                               const float* bias, float* out) {
  const int corner = square_of(tile, 1, 1);
  for (int channel = 0; channel < channels; channel += kLanes<Floats>) {
    std::array<Floats, kPoints> window;
    for (int point = 0; point < kPoints; ++point)
      window[point] = load<Floats>(points + point * stride + tile * channels + channel);
    for (int line = 0; line < kTile; ++line) transform_outputs(&window[line], kTile);
    for (int row = 0; row < 3; ++row) {
      transform_outputs(&window[row * kTile], 1);
      for (int column = 0; column < 3; ++column) {
        store(window[row * kTile + column] + load<Floats>(bias + channel),
              out + (corner + row * 9 + column) * channels + channel);
      }
    }
  }
}

}  // namespace

Convolution::Convolution(const Layer& layer, InstructionSet set)
    : set_(set),
      outputs_(layer.outputs),
      inputs_(layer.inputs),
      matrices_(kPoints, PackedMatrix(outputs_, inputs_)),
      bias_(layer.bias) {
  std::vector<float> row(inputs_);
  for (int point = 0; point < kPoints; ++point) {
    for (int output = 0; output < outputs_; ++output) {
      auto sum = Eigen::ArrayXf::Map(row.data(), inputs_).setZero();
      for (int tap = 0; tap < 9; ++tap) {
        const double factor = kWeightTransform[point / kTile][tap / 3] * kWeightTransform[point % kTile][tap % 3];
        sum += static_cast<float>(factor) * Eigen::ArrayXf::Map(&layer.weights[layer.index(output, tap, 0)], inputs_);
      }
      for (int input = 0; input < inputs_; ++input) matrices_[point].at(output, input) = row[input];
    }
  }
}

void Convolution::run(const float* in, int boards, float* out, AlignedFloats& scratch, ForkJoin& fork_join) const {
  const int tiles = boards * kTilesPerBoard;
  // Both are [point][tile][channel]. The gap keeps a tile's 25 points out of one cache set.
  const int in_stride = tiles * inputs_ + 16;
  const int out_stride = tiles * outputs_ + 16;
  float* transformed = grow_to(kPoints * (in_stride + out_stride), scratch);
  float* products = transformed + kPoints * in_stride;

  vectorize(set_, [&]<class Floats>() {
    for (int tile = 0; tile < tiles; ++tile) scatter_tile<Floats>(in, tile, inputs_, transformed, in_stride);
  });
  fork_join.for_each(kPoints, [&](int point) {
    matrices_[point].multiply(transformed + point * in_stride, tiles, products + point * out_stride, set_);
  });
  vectorize(set_, [&]<class Floats>() {
    for (int tile = 0; tile < tiles; ++tile)
      gather_tile<Floats>(products, out_stride, tile, outputs_, bias_.data(), out);
  });
}

}  // namespace tokin::nn::cpu
