#pragma once

#include "nn/backends/tower/attention/layout.h"
#include "nn/backends/tower/ptx.cuh"

namespace tokin::nn::tower::attention {

// Brings a warp's fragments from L2 straight to registers ahead of their use, also from one product to the next.
class WeightStream {
 public:
  __device__ explicit WeightStream(const std::uint8_t* start)
      : source_(reinterpret_cast<const uint4*>(start) + lane_index()) {
    load();
  }

  // The stream as the queue of a product with kTiles tiles, for mma::add_rows().
  template <int kTiles>
  struct Queue {
    static constexpr int kSteps = kFragmentsAhead / kTiles;
    struct Steps {
      uint4 tiles[kSteps][kTiles];
    };

    __device__ __forceinline__ Steps take() {
      Steps taken;
#pragma unroll
      for (int index = 0; index < kSteps * kTiles; ++index)
        taken.tiles[index / kTiles][index % kTiles] = stream.next_[index];
      stream.source_ += kSteps * kTiles * kWarpThreads;
      stream.load();
      return taken;
    }

    WeightStream& stream;
  };

 private:
  __device__ __forceinline__ void load() {
#pragma unroll
    for (int index = 0; index < kFragmentsAhead; ++index) next_[index] = load_now(source_ + index * kWarpThreads);
    keep_loads_here();
  }

  const uint4* source_;
  uint4 next_[kFragmentsAhead];
};

}  // namespace tokin::nn::tower::attention
