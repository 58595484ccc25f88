#pragma once

#include "nn/backends/tower/mma/ends.cuh"

namespace tokin::nn::tower::mma {

// A thread block's shared memory. Every layer overwrites its own input.
template <int kChannels, Format kFormat>
struct BlockMemory {
  static constexpr int kRowBytes = fp16_row_bytes(kChannels, kFormat);
  static constexpr int kInt8RowBytes = row_bytes(kChannels, Format::kInt8);

  std::uint32_t border[border_bytes(kChannels) / 4];
  union alignas(16) {
    // In FP16. Beside INT8 it is only the skip path.
    std::uint8_t rows[board_bytes(kRowBytes)];
    float head_sums[kSliceChannels][kSquares];
  };
  union alignas(16) {
    StemInput input;
    std::uint8_t int8_rows[kFormat == Format::kInt8 ? board_bytes(kInt8RowBytes) : 1];
    HeadScratch<kThreads> head_scratch;
  };

  __device__ std::uint8_t* row(int square) { return rows + row_offset(square, kRowBytes); }
  __device__ std::uint8_t* int8_row(int square) { return int8_rows + row_offset(square, kInt8RowBytes); }
};

}  // namespace tokin::nn::tower::mma
