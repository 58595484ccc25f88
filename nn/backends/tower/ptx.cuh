#pragma once

#include "nn/backends/tower/warp.cuh"

// The instructions that the kernels share and CUDA C++ has no functions for. Turing takes two where later cards take
// one.
namespace tokin::nn::tower {

template <class Memory>
__device__ Memory& shared_memory() {
  extern __shared__ __align__(kBankBytes) std::uint8_t shared[];
  return *reinterpret_cast<Memory*>(shared);
}

__device__ inline SharedAddress address_of(const void* shared) { return __cvta_generic_to_shared(shared); }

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

// The same with FP16 sums, a row's two in each word.
__device__ inline void add_product(std::uint32_t (&sums)[2], uint4 weights, uint2 inputs) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3}, {%6}, {%0, %1};\n"
      "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%4, %5}, {%7}, {%0, %1};"
#endif
      : "+r"(sums[0]), "+r"(sums[1])
      : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "r"(inputs.x), "r"(inputs.y));
}

// The same for 32 inputs in INT8: signed weights times unsigned inputs.
__device__ inline void add_product(int (&sums)[4], uint4 weights, uint2 inputs) {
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

// Loads the inputs of one or two products. Each eight lanes in turn name the eight rows of 16 bytes that fill a word.
__device__ inline uint2 load_operand(SharedAddress row) {
  uint2 inputs;
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];" : "=r"(inputs.x), "=r"(inputs.y) : "r"(row));
  return inputs;
}
__device__ inline void load_two_operands(uint2 (&inputs)[2], SharedAddress row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(inputs[0].x), "=r"(inputs[0].y), "=r"(inputs[1].x), "=r"(inputs[1].y)
               : "r"(row));
}

__device__ inline void load_shared(std::uint32_t (&words)[4], SharedAddress address) {
  asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(address));
}

// Left alone, the assembler would start each load just before its use. It moves none of these past keep_loads_here().
__device__ inline uint4 load_now(const uint4* global) {
  uint4 words;
  asm volatile("ld.global.v4.b32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "l"(global));
  return words;
}
__device__ inline void keep_loads_here() { __syncwarp(); }

// Of an 8x8 matrix in FP16, of whose row lane / 4 a lane has two neighbours.
__device__ inline std::uint32_t transpose(std::uint32_t pair) {
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(pair));
  return pair;
}

// On pairs of FP16.
__device__ inline std::uint32_t fma_fp16(std::uint32_t first, std::uint32_t second, std::uint32_t addend) {
  asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(addend) : "r"(first), "r"(second));
  return addend;
}
__device__ inline std::uint32_t add_fp16(std::uint32_t first, std::uint32_t second) {
  asm("add.rn.f16x2 %0, %0, %1;" : "+r"(first) : "r"(second));
  return first;
}
// The pair's first or second number, as both of a pair.
template <int kIndex>
__device__ inline std::uint32_t twice_fp16(std::uint32_t pair) {
  std::uint16_t numbers[2];
  asm("mov.b32 {%0, %1}, %2;" : "=h"(numbers[0]), "=h"(numbers[1]) : "r"(pair));
  asm("mov.b32 %0, {%1, %1};" : "=r"(pair) : "h"(numbers[kIndex]));
  return pair;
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

__device__ inline float exp2_approx(float value) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

}  // namespace tokin::nn::tower
