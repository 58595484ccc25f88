#pragma once

#include <array>
#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "nn/request.h"

namespace tokin::nn::cpu {

constexpr int kCacheLine = 64;

// Starts on a cache line, so that no vector straddles two. Eigen also computes the unaligned ends of an array with
// scalar code, which may round differently: with any other start a position's result could depend on its place in the
// batch.
template <class Number>
using Aligned = std::vector<Number, boost::alignment::aligned_allocator<Number, kCacheLine>>;
using AlignedFloats = Aligned<float>;

// Returns the start.
template <class Number>
Number* grow_to(std::size_t size, Aligned<Number>& numbers) {
  if (numbers.size() < size) numbers.resize(size);
  return numbers.data();
}

// The numbers of some boards, as [board][square][channel]. Its reader decides which form is written.
struct Tensor {
  AlignedFloats floats;
  // For a reader in INT8: the stored inputs of its Quantization.
  Aligned<std::uint8_t> codes;
};

// Matrix products give their outputs in strips of this many channels, and channel counts must be multiples of it.
constexpr int kStrip = 32;

// One strip of one board, as [square][channel]. It is small enough to stay in the first-level cache.
struct alignas(kCacheLine) Strip : std::array<float, kSquares * kStrip> {};

// The square that a tap of a 3x3 layer sees, or -1 off the board.
constexpr int square_at_tap(int square, int tap) {
  const int file = square / 9 + tap / 3 - 1;
  const int rank = square % 9 + tap % 3 - 1;
  return file < 0 || file > 8 || rank < 0 || rank > 8 ? -1 : file * 9 + rank;
}

}  // namespace tokin::nn::cpu
