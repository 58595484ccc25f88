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

// Each computes a quarter of a layer's channels on all squares.
constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarpThreads;

// One product takes a tile of 16 channels, a run of 8 squares, and a step of 32 bytes along their inputs.
constexpr int kTileChannels = 16;
constexpr int kRunSquares = 8;
constexpr int kRuns = (kSquares + kRunSquares - 1) / kRunSquares;
constexpr int kStepBytes = 32;
constexpr int steps_of(int channels, Format format) { return channels * bytes_of(format) / kStepBytes; }
// The kernel loads this far past the last step.
constexpr int kMostStepsAhead = 2;

// The last run has only the corner square, which just four taps reach. They come first.
constexpr int kCornerTaps = 4;
constexpr int nth_tap(int index) { return static_cast<int>(0x8'7652'4310ULL >> 4 * index & 15); }

// The stem takes all taps of its first slice of inputs, and then the centre tap of the flags.
constexpr int kFlagChannels = (kMostInputSlices - 1) * kSliceChannels;
constexpr int kStemSteps = steps_of(kTaps * kSliceChannels + kFlagChannels, Format::kFp16);

// In shared memory a square is a row of channels. The padding puts eight rows on different banks.
constexpr int row_bytes(int channels, Format format) { return channels * bytes_of(format) + 16; }

// Of BlockMemory.
constexpr int shared_bytes(int channels, Format format) {
  constexpr int kInputBytes = 1280;
  const int border = 128 + channels * bytes_of(Format::kFp16);
  return border + kSquares * row_bytes(channels, Format::kFp16) +
         (format == Format::kInt8 ? kSquares * row_bytes(channels, format) : kInputBytes);
}
static_assert(shared_bytes(kMostSlices * kSliceChannels, Format::kInt8) <= 64 << 10, "Turing has no more");

}  // namespace tokin::nn::tower::mma
