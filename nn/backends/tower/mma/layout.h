#pragma once

#include "nn/backends/tower/shape.h"

// The geometry of the portable kernel, for the host that arranges the weights and the kernel that reads them.
namespace tokin::nn::tower::mma {

// How the blocks multiply.
enum class Arithmetic {
  kFp32Sums,
  // Twice as fast on a GeForce.
  kFp16Sums,
  kInt8,
  // FP16 without Tensor Cores, for cards that have none.
  kCudaCores,
};

constexpr Format format_of(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::kInt8 ? Format::kInt8 : Format::kFp16;
}

// For the parts that are never in 8 bits.
constexpr Arithmetic fp16_arithmetic_of(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::kInt8 ? Arithmetic::kFp16Sums : arithmetic;
}

// Each computes a quarter of a layer's channels on all squares.
constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarpThreads;

// One product is PTX's mma.m16n8k16, or k32 in INT8. Its m is a tile of 16 output channels, its n a run of 8 squares,
// and its k a step of 32 bytes along their inputs.
constexpr int kTileChannels = 16;
constexpr int kRunSquares = 8;
constexpr int kRuns = (kSquares + kRunSquares - 1) / kRunSquares;
constexpr int kStepBytes = 32;
constexpr int steps_of(int channels, Format format) { return channels * bytes_of(format) / kStepBytes; }

// 224 channels leave two tiles over. Two warps share each of those as their last, and compute it on half of the runs.
constexpr int own_tiles(int channels) { return channels / kTileChannels / kWarps; }
constexpr bool shares_tile(int channels) { return channels / kTileChannels % kWarps != 0; }
constexpr int warp_tiles(int channels) { return own_tiles(channels) + (shares_tile(channels) ? 1 : 0); }
constexpr int nth_tile(int channels, int warp, int index) {
  const int own = own_tiles(channels);
  return index < own ? warp * own + index : kWarps * own + warp / 2;
}

// The kernel loads this far past the last step.
constexpr int kMostStepsAhead = 2;
// As far ahead as the registers allow. Without Tensor Cores a step is long enough to hide a load by itself.
constexpr int steps_ahead(int channels, Arithmetic arithmetic) {
  const bool has_spare_registers = channels <= 192 || arithmetic == Arithmetic::kFp16Sums;
  return has_spare_registers && arithmetic != Arithmetic::kCudaCores ? kMostStepsAhead : 1;
}

// The last run has only the corner square, which just four taps reach. They come first.
constexpr int kCornerTaps = 4;
constexpr int nth_tap(int index) { return static_cast<int>(0x8'7652'4310ULL >> 4 * index & 15); }

// The stem takes all taps of its first slice of inputs, and then the centre tap of the flags.
constexpr int kFlagChannels = (kMostInputSlices - 1) * kSliceChannels;
constexpr int kStemSteps = steps_of(kTaps * kSliceChannels + kFlagChannels, Format::kFp16);

// In shared memory a square is a row of channels. The padding puts eight squares in turn on different banks.
constexpr int kPaddingBytes = 16;
constexpr int row_bytes(int channels, Format format) { return channels * bytes_of(format) + kPaddingBytes; }
// But Turing holds two boards of 192 channels only without it. Those rows are sorted into eight groups, which are
// padded.
constexpr int fp16_row_bytes(int channels, Format block_format) {
  const bool is_grouped = channels == 192 && block_format == Format::kFp16;
  return row_bytes(channels, Format::kFp16) - (is_grouped ? kPaddingBytes : 0);
}
// A square off the board gets the bank that it would have had.
constexpr int row_offset(int square, int bytes) {
  if (bytes % kBankBytes != 0) return square * bytes;
  // The last group is that of square 0, which has one row more.
  return (~square & 7) * (kSquares / 8 * bytes + kPaddingBytes) + (square >> 3) * bytes;
}
constexpr int board_bytes(int bytes_of_row) { return row_offset(kSquares - 1, bytes_of_row) + bytes_of_row; }

// What a tap reads off the board: a row of zeros, starting at any bank.
constexpr int border_bytes(int channels) { return kBankBytes + channels * bytes_of(Format::kFp16); }
constexpr int kStemInputBytes = 1024;

// Of BlockMemory.
constexpr int shared_bytes(int channels, Format format) {
  return border_bytes(channels) + board_bytes(fp16_row_bytes(channels, format)) +
         (format == Format::kInt8 ? board_bytes(row_bytes(channels, format)) : kStemInputBytes);
}
constexpr int kTuringSharedBytes = 64 << 10;
static_assert(shared_bytes(kMostSlices * kSliceChannels, Format::kInt8) <= kTuringSharedBytes);
static_assert(2 * shared_bytes(192, Format::kFp16) <= kTuringSharedBytes, "two blocks share a multiprocessor");

}  // namespace tokin::nn::tower::mma
