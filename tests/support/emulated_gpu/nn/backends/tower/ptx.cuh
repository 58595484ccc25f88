#pragma once

#include <Eigen/Core>
#include <cstring>

#include "nn/backends/tower/warp.cuh"

// Takes the place of the header of the same name: its instructions on the CPU, as NVIDIA's manual of PTX defines them.
namespace tokin::nn::tower {

alignas(kBankBytes) inline std::array<std::uint8_t, 99 << 10> shared_bytes_of_block;

template <class Memory>
Memory& shared_memory() {
  static_assert(sizeof(Memory) <= sizeof(shared_bytes_of_block));
  return *reinterpret_cast<Memory*>(shared_bytes_of_block.data());
}
inline SharedAddress address_of(const void* shared) {
  return static_cast<const std::uint8_t*>(shared) - shared_bytes_of_block.data();
}

inline std::uint32_t pack_fp16(float first, float second) {
  const auto bits = [](float value) -> std::uint32_t {
    return Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(value));
  };
  return bits(first) | bits(second) << 16;
}
inline float2 unpack_fp16(std::uint32_t packed) {
  const auto number = [](std::uint16_t bits) { return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(bits)); };
  return {number(packed & 0xFFFF), number(packed >> 16)};
}

// Sum 2 * row + column meets the weights of a quad, and the inputs of the quad that has its column.
template <class Sum>
void add_dot_products(Sum (&sums)[4], uint4 weights, uint2 inputs, const auto& dot) {
  const auto& lanes = test::emulated::of_all_lanes(std::pair(weights, inputs));
  for (int index = 0; index < 16; ++index) {
    const int sum = index / 4;
    const uint4 rows = lanes[lane_index() / 4 * 4 + index % 4].first;
    const uint2 column = lanes[(lane_index() % 4 * 2 + sum % 2) * 4 + index % 4].second;
    sums[sum] += dot(sum < 2 ? rows.x : rows.y, column.x) + dot(sum < 2 ? rows.z : rows.w, column.y);
  }
}

inline void add_product(float (&sums)[4], uint4 weights, uint2 inputs) {
  add_dot_products(sums, weights, inputs, [](std::uint32_t left, std::uint32_t right) {
    return unpack_fp16(left).x * unpack_fp16(right).x + unpack_fp16(left).y * unpack_fp16(right).y;
  });
}

inline void add_product(std::uint32_t (&sums)[2], uint4 weights, uint2 inputs) {
  float wide[4] = {unpack_fp16(sums[0]).x, unpack_fp16(sums[0]).y, unpack_fp16(sums[1]).x, unpack_fp16(sums[1]).y};
  add_product(wide, weights, inputs);
  sums[0] = pack_fp16(wide[0], wide[1]);
  sums[1] = pack_fp16(wide[2], wide[3]);
}

inline void add_product(int (&sums)[4], uint4 weights, uint2 inputs) {
  add_dot_products(sums, weights, inputs, [](std::uint32_t left, std::uint32_t right) {
    int sum = 0;
    for (int bit = 0; bit < 32; bit += 8)
      sum += static_cast<std::int8_t>(left >> bit) * static_cast<std::uint8_t>(right >> bit);
    return sum;
  });
}

inline void load_shared(std::uint32_t (&words)[4], SharedAddress address) {
  if (address % sizeof words != 0) std::abort();
  std::memcpy(words, &shared_bytes_of_block.at(address), sizeof words);
}

inline void load_two_operands(uint2 (&inputs)[2], SharedAddress row) {
  const auto& rows = test::emulated::of_all_lanes(row);
  const auto word = [&](int matrix) {
    std::uint32_t words[4];
    load_shared(words, rows[8 * matrix + lane_index() / 4]);
    return words[lane_index() % 4];
  };
  inputs[0] = {word(0), word(1)};
  inputs[1] = {word(2), word(3)};
}
inline uint2 load_operand(SharedAddress row) {
  uint2 inputs[2];
  load_two_operands(inputs, row);
  return inputs[0];
}

inline uint4 load_now(const uint4* global) { return *global; }
inline void keep_loads_here() {}

inline std::uint32_t transpose(std::uint32_t pair) {
  const auto& pairs = test::emulated::of_all_lanes(pair);
  const int column = lane_index() / 4;
  const auto number = [&](int row) { return pairs[4 * row + column / 2] >> 16 * (column % 2) & 0xFFFF; };
  return number(lane_index() % 4 * 2) | number(lane_index() % 4 * 2 + 1) << 16;
}

inline std::uint32_t fma_fp16(std::uint32_t first, std::uint32_t second, std::uint32_t addend) {
  const float2 pairs[3] = {unpack_fp16(first), unpack_fp16(second), unpack_fp16(addend)};
  return pack_fp16(pairs[0].x * pairs[1].x + pairs[2].x, pairs[0].y * pairs[1].y + pairs[2].y);
}
inline std::uint32_t add_fp16(std::uint32_t first, std::uint32_t second) {
  return fma_fp16(first, pack_fp16(1, 1), second);
}
template <int kIndex>
std::uint32_t twice_fp16(std::uint32_t pair) {
  return (pair >> 16 * kIndex & 0xFFFF) * 0x10001;
}

inline float relu(float value) { return value < 0 ? 0 : value; }
inline float swish(float value) { return value / (1 + std::exp(-value)); }
inline float exp2_approx(float value) { return std::exp2(value); }

}  // namespace tokin::nn::tower
