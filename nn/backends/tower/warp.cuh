#pragma once

#include "nn/backends/tower/shape.h"

// What all device code of the tower kernels starts from.
namespace tokin::nn::tower {

constexpr unsigned kAllLanes = ~0U;

using SharedAddress = std::uint32_t;

__device__ inline int lane_index() { return threadIdx.x % kWarpThreads; }
// The shuffle tells the compiler that a warp agrees, so that what follows from it can stay in uniform registers.
__device__ inline int warp_index() { return __shfl_sync(kAllLanes, threadIdx.x / kWarpThreads, 0); }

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
