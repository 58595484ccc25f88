#pragma once

#include "nn/backends/tower/attention/block_memory.cuh"

namespace tokin::nn::tower::attention {

// The root mean square of each square's channels, which are spread over the four warps, and over the eight lanes of a
// warp that have the same lane % 4. Those lanes have the same 22 squares, numbered 2 * run + (0 or 1), and each keeps
// the results for three of them.
class RmsNorm {
 public:
  // Has a barrier of the whole thread block.
  template <int kChannels, int kTiles>
  __device__ __forceinline__ void measure(const mma::Patch (&trunk)[mma::kRuns][kTiles], BlockMemory<kChannels>& memory,
                                          const Shape& shape, int warp) {
    float sums[8 * kOwn] = {};
#pragma unroll
    for (int index = 0; index < 2 * mma::kRuns * kTiles; ++index) {
      const int number = index / kTiles;
      const float2 pair = trunk[number / 2][index % kTiles].squares[number % 2];
      sums[number] += pair.x * pair.x;
      sums[number] += pair.y * pair.y;
    }
    halve<4 * kOwn, 16>(sums);
    halve<2 * kOwn, 8>(sums);
    halve<kOwn, 4>(sums);
#pragma unroll
    for (int own = 0; own < kOwn; ++own) {
      if (square_of(own) < kSquares)
        memory.template at<float>(square_of(own), scratch_end(kChannels) + 4 * warp) = sums[own];
    }
    __syncthreads();
#pragma unroll
    for (int own = 0; own < kOwn; ++own) {
      const float4 parts = memory.template at<float4>(min(square_of(own), kSquares - 1), scratch_end(kChannels));
      mean_squares_[own] = (parts.x + parts.y + parts.z + parts.w) * shape.inverse_rms_channels + shape.rms_epsilon;
    }
  }

  // For each of the lane's squares.
  using Factors = float[2 * mma::kRuns];
  __device__ __forceinline__ void get(Factors& roots) const {
    spread(roots, [](float mean_square) { return mean_square * rsqrtf(mean_square); });
  }
  __device__ __forceinline__ void get_inverse(Factors& inverse_roots) const {
    spread(inverse_roots, [](float mean_square) { return rsqrtf(mean_square); });
  }

 private:
  static constexpr int kOwn = 3;

  __device__ static int square_of(int own) {
    const int number = lane_index() / 4 * kOwn + own;
    return mma::square_of_run(number / 2) + number % 2;
  }

  // Two lanes that lie kDistance apart each take over kCount of the sums that both have.
  template <int kCount, int kDistance>
  __device__ __forceinline__ static void halve(float (&sums)[8 * kOwn]) {
    const bool is_upper = (lane_index() & kDistance) != 0;
#pragma unroll
    for (int index = 0; index < kCount; ++index) {
      const float lower = sums[index];
      const float upper = sums[index + kCount];
      sums[index] = (is_upper ? upper : lower) + __shfl_xor_sync(kAllLanes, is_upper ? lower : upper, kDistance);
    }
  }

  template <class Function>
  __device__ __forceinline__ void spread(Factors& factors, Function function) const {
    const float own[kOwn] = {function(mean_squares_[0]), function(mean_squares_[1]), function(mean_squares_[2])};
#pragma unroll
    for (int number = 0; number < 2 * mma::kRuns; ++number)
      factors[number] = __shfl_sync(kAllLanes, own[number % kOwn], number / kOwn * 4 + lane_index() % 4);
  }

  float mean_squares_[kOwn];
};

}  // namespace tokin::nn::tower::attention
