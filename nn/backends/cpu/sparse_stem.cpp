#include "nn/backends/cpu/sparse_stem.h"

#include <algorithm>
#include <bit>
#include <boost/container/static_vector.hpp>

#include "nn/backends/cpu/simd.h"

namespace tokin::nn::cpu {
namespace {

constexpr int kPlaneRows = kBoardPlanes * 9;

// Where rows of the weights start.
using RowList = boost::container::static_vector<int, kPlaneRows>;

// out = start + the sum of the rows, for one strip.
template <class Floats>
[[gnu::always_inline]] inline void add_rows(const float* start, const float* weights, const RowList& rows, float* out) {
  constexpr int kVectors = kStrip / kLanes<Floats>;
  std::array<Floats, kVectors> sums;
#pragma GCC unroll 8
  for (int part = 0; part < kVectors; ++part) sums[part] = load<Floats>(start + part * kLanes<Floats>);
  for (const int row : rows) {
#pragma GCC unroll 8
    for (int part = 0; part < kVectors; ++part) sums[part] += load<Floats>(weights + row + part * kLanes<Floats>);
  }
#pragma GCC unroll 8
  for (int part = 0; part < kVectors; ++part) store(sums[part], out + part * kLanes<Floats>);
}

// For each square, a bit for each plane that is set there.
std::array<std::uint64_t, kSquares> planes_by_square(const Features& features) {
  std::array<std::uint64_t, kSquares> planes{};
  for (int plane = 0; plane < kBoardPlanes; ++plane) {
    for (const int half : {0, 1}) {
      for (std::uint64_t bits = features.planes[plane][half]; bits != 0; bits &= bits - 1)
        planes[half * Features::kLowSquares + std::countr_zero(bits)] |= std::uint64_t{1} << plane;
    }
  }
  return planes;
}

}  // namespace

SparseStem::SparseStem(const Layer& stem)
    : outputs_(stem.outputs), flags_(stem.inputs - kBoardPlanes), weights_((kPlaneRows + flags_ + 1) * outputs_) {
  constexpr int kCentre = 4;
  for (int output = 0; output < outputs_; ++output) {
    for (int row = 0; row < kPlaneRows + flags_; ++row) {
      weights_[row * outputs_ + output] =
          stem.weights[row < kPlaneRows ? stem.index(output, row % 9, row / 9)
                                        : stem.index(output, kCentre, kBoardPlanes + row - kPlaneRows)];
    }
  }
  std::ranges::copy(stem.bias, weights_.end() - outputs_);
}

void SparseStem::run(const Features& features, float* out, InstructionSet set) const {
  const std::array<std::uint64_t, kSquares> planes = planes_by_square(features);
  AlignedFloats common(outputs_);
  vectorize(set, [&]<class Floats>() {
    RowList rows;
    for (int flag = 0; flag < flags_; ++flag) {
      if (features.at(0, kBoardPlanes + flag)) rows.push_back((kPlaneRows + flag) * outputs_);
    }
    const float* const bias = &weights_[weights_.size() - outputs_];
    for (int first = 0; first < outputs_; first += kStrip)
      add_rows<Floats>(bias + first, &weights_[first], rows, &common[first]);
    for (int square = 0; square < kSquares; ++square) {
      rows.clear();
      for (int tap = 0; tap < 9; ++tap) {
        const int seen = square_at_tap(square, tap);
        for (std::uint64_t bits = seen < 0 ? 0 : planes[seen]; bits != 0; bits &= bits - 1)
          rows.push_back((std::countr_zero(bits) * 9 + tap) * outputs_);
      }
      for (int first = 0; first < outputs_; first += kStrip)
        add_rows<Floats>(&common[first], &weights_[first], rows, out + square * outputs_ + first);
    }
  });
}

}  // namespace tokin::nn::cpu
