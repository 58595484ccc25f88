#pragma once

#include "nn/backends/tower/attention/layout.h"
#include "nn/backends/tower/mma/ends.cuh"

namespace tokin::nn::tower::attention {

// A thread block's shared memory. layout.h says what a row holds.
template <int kChannels>
struct BlockMemory {
  static constexpr int kRowBytes = row_bytes(kChannels);

  std::uint32_t border[mma::border_bytes(kChannels) / 4];
  union alignas(16) {
    std::uint8_t rows[kSquares][kRowBytes];
    float head_sums[kSliceChannels][kSquares];
  };
  union alignas(16) {
    mma::StemInput input;
    HeadScratch<mma::kThreads> head_scratch;
  };

  __device__ std::uint8_t* row(int square) { return rows[square]; }
  template <class T>
  __device__ T& at(int square, int byte) {
    return reinterpret_cast<T&>(rows[square][byte]);
  }
};

}  // namespace tokin::nn::tower::attention
