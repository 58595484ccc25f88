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

// In shared memory a square is a row of channels. The padding puts eight rows on different banks.
constexpr int row_bytes(int channels, Format format) { return channels * bytes_of(format) + 16; }

// What a tap reads off the board: a row of zeros, starting at any bank.
constexpr int border_bytes(int channels) { return 128 + channels * bytes_of(Format::kFp16); }
constexpr int kStemInputBytes = 1280;

// Of BlockMemory.
constexpr int shared_bytes(int channels, Format format) {
  return border_bytes(channels) + kSquares * row_bytes(channels, Format::kFp16) +
         (format == Format::kInt8 ? kSquares * row_bytes(channels, format) : kStemInputBytes);
}
static_assert(shared_bytes(kMostSlices * kSliceChannels, Format::kInt8) <= 64 << 10, "Turing has no more");

}  // namespace tokin::nn::tower::mma
