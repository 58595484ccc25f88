#pragma once

#include "nn/backends/tower/mma/ends.cuh"

namespace tokin::nn::tower::mma {

// A thread block's shared memory. Every layer overwrites its own input.
template <int kChannels, Format kFormat>
struct BlockMemory {
  static constexpr int kRowBytes = row_bytes(kChannels, Format::kFp16);
  static constexpr int kInt8RowBytes = row_bytes(kChannels, Format::kInt8);

  std::uint32_t border[border_bytes(kChannels) / 4];
  union alignas(16) {
    // In FP16. Beside INT8 it is only the skip path.
    std::uint8_t rows[kSquares][kRowBytes];
    float head_sums[kSliceChannels][kSquares];
  };
  union alignas(16) {
    StemInput input;
    std::uint8_t int8_rows[kFormat == Format::kInt8 ? kSquares : 1][kInt8RowBytes];
    HeadScratch<kThreads> head_scratch;
  };
};

}  // namespace tokin::nn::tower::mma
