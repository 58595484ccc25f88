#pragma once

#include "nn/backends/tower/shape.h"

// The instructions that both kernels use and CUDA C++ has no functions for. Turing takes two where later cards take
// one.
namespace tokin::nn::tower {

constexpr unsigned kAllLanes = ~0U;
// Shared memory serves this many consecutive bytes at once.
constexpr int kBankBytes = 128;

using SharedAddress = std::uint32_t;

__device__ inline SharedAddress address_of(const void* shared) { return __cvta_generic_to_shared(shared); }
__device__ inline int lane_index() { return threadIdx.x % kWarpThreads; }
// The shuffle tells the compiler that a warp agrees, so that what follows from it can stay in uniform registers.
__device__ inline int warp_index() { return __shfl_sync(kAllLanes, threadIdx.x / kWarpThreads, 0); }

// sums += weights * inputs for one warp: 16 rows by 16 inputs in FP16 by 8 columns. A lane has the sums of columns
// 2 * (lane % 4) and the next, first in row lane / 4 and then in the row 8 later.
__device__ inline void add_product(float (&sums)[4], uint4 weights, uint2 inputs) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};\n"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
#endif
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "r"(inputs.x), "r"(inputs.y));
}

// The first value goes to the lowest bits.
__device__ inline std::uint32_t pack_fp16(float first, float second) {
  std::uint32_t packed;
#if __CUDA_ARCH__ >= 800
  asm("cvt.rn.f16x2.f32 %0, %2, %1;"
#else
  asm("{ .reg .b16 low, high; cvt.rn.f16.f32 low, %1; cvt.rn.f16.f32 high, %2; mov.b32 %0, {low, high}; }"
#endif
      : "=r"(packed)
      : "f"(first), "f"(second));
  return packed;
}

__device__ inline float2 unpack_fp16(std::uint32_t packed) {
  float2 pair;
  asm("{ .reg .b16 low, high; mov.b32 {low, high}, %2; cvt.f32.f16 %0, low; cvt.f32.f16 %1, high; }"
      : "=f"(pair.x), "=f"(pair.y)
      : "r"(packed));
  return pair;
}

// Unlike fmaxf, this lets a NaN reach the host's check.
__device__ inline float relu(float value) {
#if __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, 0f00000000;" : "+f"(value));
  return value;
#else
  return value < 0 ? 0 : value;
#endif
}

// One special-function instruction where an exponential and a division take two. As accurate as FP16.
__device__ inline float swish(float value) {
  const float half = value / 2;
  float tangent;
  asm("tanh.approx.f32 %0, %1;" : "=f"(tangent) : "f"(half));
  return half * tangent + half;
}

// Eight channels of the stem's input on one square, in FP16.
__device__ inline uint4 unpack_features(const Features& features, int square, int first_channel) {
  constexpr std::uint32_t kOne = 0x3C00;
  const auto pair = [&](int place) {
    const int channel = first_channel + place;
    return kOne * features.at(square, channel) | (kOne << 16) * features.at(square, channel + 1);
  };
  return {pair(0), pair(2), pair(4), pair(6)};
}

}  // namespace tokin::nn::tower
