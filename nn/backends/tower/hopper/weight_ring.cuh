#pragma once

#include "nn/backends/tower/hopper/ptx.cuh"

namespace tokin::nn::tower::hopper {

// Carries one slice's stream of weights from a producer thread to a warpgroup. A stage holds the tiles of kSteps steps
// of one kernel row.
template <int kStageCount, int kStageSteps>
class WeightRing {
 public:
  static constexpr int kSteps = kStageSteps;
  static constexpr int kStageTiles = kSteps * kKernelSide;
  static constexpr int kStageBytes = kStageTiles * kTileBytes;

  struct Cursor {
    int stage = 0;
    int parity = 0;

    __device__ void advance() {
      if (++stage < kStageCount) return;
      stage = 0;
      parity ^= 1;
    }
  };

  __device__ void initialise() {
    for (Barrier& barrier : filled_) barrier.initialise(1);
    for (Barrier& barrier : emptied_) barrier.initialise(kWarpgroupWarps);
  }

  __device__ void produce(const std::uint8_t* stream, int tiles) {
    for (Cursor cursor; tiles > 0; tiles -= kStageTiles, stream += kStageBytes, cursor.advance()) {
      // In the first round this names the phase before the first, which counts as over.
      emptied_[cursor.stage].wait(cursor.parity ^ 1);
      filled_[cursor.stage].arrive_with_copy(stages_[cursor.stage], stream, kStageBytes);
    }
  }

  // The stage's first tile.
  __device__ SharedAddress acquire(Cursor cursor) {
    filled_[cursor.stage].wait(cursor.parity);
    return address_of(stages_[cursor.stage]);
  }

  // By each warp, once its products are done with the stage.
  __device__ void release(int stage) {
    if (lane_index() == 0) emptied_[stage].arrive();
  }

 private:
  alignas(128) std::uint8_t stages_[kStageCount][kStageBytes];
  Barrier filled_[kStageCount];
  Barrier emptied_[kStageCount];
};

}  // namespace tokin::nn::tower::hopper
