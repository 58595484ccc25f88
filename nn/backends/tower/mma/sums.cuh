#pragma once

#include "nn/backends/tower/mma/layout.h"
#include "nn/backends/tower/ptx.cuh"

// A warp's products, in each arithmetic.
namespace tokin::nn::tower::mma {

// A lane's share of one tile by one run: for each of two squares, a pair of neighbouring channels.
struct Patch {
  float2 squares[2];
};

// A Patch of sums as the instruction holds it.
template <Arithmetic kArithmetic>
struct Accumulator {
  // Each has both squares of one channel.
  std::uint32_t channels[2];

  __device__ void add(uint4 weights, uint2 inputs) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
#else
    asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3}, {%6}, {%0, %1};\n"
        "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%4, %5}, {%7}, {%0, %1};"
#endif
        : "+r"(channels[0]), "+r"(channels[1])
        : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "r"(inputs.x), "r"(inputs.y));
  }
  __device__ Patch get() const {
    const float2 first = unpack_fp16(channels[0]);
    const float2 second = unpack_fp16(channels[1]);
    return {{{first.x, second.x}, {first.y, second.y}}};
  }
  // From a pair of FP16 channels for each square.
  __device__ void set(std::uint32_t first, std::uint32_t second) {
    channels[0] = __byte_perm(first, second, 0x5410);
    channels[1] = __byte_perm(first, second, 0x7632);
  }
};

template <>
struct Accumulator<Arithmetic::kFp32Sums> {
  float sums[4];

  __device__ void add(uint4 weights, uint2 inputs) { add_product(sums, weights, inputs); }
  __device__ Patch get() const { return {{{sums[0], sums[2]}, {sums[1], sums[3]}}}; }
  __device__ void set(std::uint32_t first, std::uint32_t second) {
    const float2 pairs[2] = {unpack_fp16(first), unpack_fp16(second)};
    for (int square = 0; square < 2; ++square) {
      sums[square] = pairs[square].x;
      sums[square + 2] = pairs[square].y;
    }
  }
};

// Signed weights times unsigned inputs.
template <>
struct Accumulator<Arithmetic::kInt8> {
  int sums[4];

  __device__ void add(uint4 weights, uint2 inputs) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
#else
    asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 {%0, %1}, {%4}, {%8}, {%0, %1};\n"
        "mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 {%2, %3}, {%5}, {%8}, {%2, %3};\n"
        "mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 {%0, %1}, {%6}, {%9}, {%0, %1};\n"
        "mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 {%2, %3}, {%7}, {%9}, {%2, %3};"
#endif
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "r"(inputs.x), "r"(inputs.y));
  }
  __device__ Patch get() const {
    const auto at = [this](int index) { return static_cast<float>(sums[index]); };
    return {{{at(0), at(2)}, {at(1), at(3)}}};
  }
};

// A warp's kTiles tiles on all squares. Its inputs are kRows rows for each lane, which hold the squares square_of().
template <Arithmetic kArithmetic, int kTiles>
struct Sums {
  static constexpr bool kUsesTensorCores = true;
  // One ldmatrix loads a step of two runs, from an address for each square and each half of the step.
  static constexpr int kRows = (kRuns + 1) / 2;
  __device__ static int square_of(int row) { return (2 * row + lane_index() / 16) * kRunSquares + lane_index() % 8; }
  __device__ static int first_byte() { return lane_index() / 8 % 2 * (kStepBytes / 2); }

  // The step that starts `offset` bytes into the rows, on the first kRunCount runs.
  template <int kRunCount>
  __device__ __forceinline__ void add(const uint4 (&weights)[kTiles], const SharedAddress (&rows)[kRows], int offset) {
#pragma unroll
    for (int run = 0; run < kRunCount; run += 2) {
      uint2 inputs[2];
      if (run + 1 < kRunCount) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(inputs[0].x), "=r"(inputs[0].y), "=r"(inputs[1].x), "=r"(inputs[1].y)
                     : "r"(rows[run / 2] + offset));
      } else {
        asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
                     : "=r"(inputs[0].x), "=r"(inputs[0].y)
                     : "r"(rows[run / 2] + offset));
      }
#pragma unroll
      for (int index = 0; index < 2 * kTiles; ++index) {
        if (const int next = index / kTiles; run + next < kRunCount)
          at[run + next][index % kTiles].add(weights[index % kTiles], inputs[next]);
      }
    }
  }

  Accumulator<kArithmetic> at[kRuns][kTiles] = {};
};

// Without Tensor Cores each lane needs all the inputs of its squares, and the weights that its three neighbours hold.
template <int kTiles>
struct Sums<Arithmetic::kCudaCores, kTiles> {
  static constexpr bool kUsesTensorCores = false;
  static constexpr int kRows = 2 * kRuns;
  __device__ static int square_of(int row) { return row / 2 * kRunSquares + lane_index() % 4 * 2 + row % 2; }
  __device__ static int first_byte() { return 0; }

  template <int kRunCount>
  __device__ __forceinline__ void add(const uint4 (&weights)[kTiles], const SharedAddress (&rows)[kRows], int offset) {
#pragma unroll 1
    for (int half = 0; half < 2; ++half) {
      std::uint32_t by_channel[kTiles][2][4];
#pragma unroll
      for (int index = 0; index < 4 * kTiles; ++index) {
        const uint4& own = weights[index / 4];
        by_channel[index / 4][0][index % 4] = __shfl_sync(kAllLanes, half == 0 ? own.x : own.z, index % 4, 4);
        by_channel[index / 4][1][index % 4] = __shfl_sync(kAllLanes, half == 0 ? own.y : own.w, index % 4, 4);
      }
#pragma unroll
      for (int run = 0; run < kRunCount; ++run) {
        std::uint32_t inputs[2][4];
        for (int square = 0; square < 2; ++square) {
          std::uint32_t(&words)[4] = inputs[square];
          asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
                       : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                       : "r"(rows[2 * run + square] + offset + half * (kStepBytes / 2)));
        }
#pragma unroll
        for (int index = 0; index < 2 * kTiles; ++index)
          add_eight(at[run][index / 2].channels[index % 2], by_channel[index / 2][index % 2], inputs);
      }
    }
  }

  // The products meet the sums only once they are added up, so that they round no worse than a Tensor Core's.
  __device__ static void add_eight(std::uint32_t& sums, const std::uint32_t (&weights)[4],
                                   const std::uint32_t (&inputs)[2][4]) {
    std::uint32_t partial = 0;
#pragma unroll
    for (int word = 0; word < 4; ++word) {
      asm("{ .reg .b16 low, high; .reg .b32 both;\n"
          "mov.b32 {low, high}, %1;\n"
          "mov.b32 both, {low, low}; fma.rn.f16x2 %0, both, %2, %0;\n"
          "mov.b32 both, {high, high}; fma.rn.f16x2 %0, both, %3, %0; }"
          : "+r"(partial)
          : "r"(weights[word]), "r"(__byte_perm(inputs[0][word], inputs[1][word], 0x5410)),
            "r"(__byte_perm(inputs[0][word], inputs[1][word], 0x7632)));
    }
    asm("add.rn.f16x2 %0, %0, %1;" : "+r"(sums) : "r"(partial));
  }

  Accumulator<Arithmetic::kFp16Sums> at[kRuns][kTiles] = {};
};

}  // namespace tokin::nn::tower::mma
