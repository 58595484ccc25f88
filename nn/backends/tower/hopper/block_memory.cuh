#pragma once

#include "nn/backends/tower/heads.cuh"
#include "nn/backends/tower/hopper/weight_ring.cuh"

namespace tokin::nn::tower::hopper {

// [channel][cell], with odd rows against bank conflicts.
using HeadSums = float[kSliceChannels][kColumns + 1];

// Each layer reads one of two buffers and writes the other. The stem's input is in the branch.
enum Buffer { kTrunk, kBranch };

// A thread block's shared memory.
template <int kSlices>
struct BlockMemory {
  static constexpr int kTrunkPlanes = kSlices * slice_planes(Format::kFp16);
  static constexpr int kBranchPlanes =
      (kSlices > kMostInputSlices ? kSlices : kMostInputSlices) * slice_planes(Format::kFp16);
  // The columns past the last square read on into the next plane, and after the last plane into the second margin.
  static constexpr int kCells = (kTrunkPlanes + kBranchPlanes) * kPlaneCells + 2 * kMarginCells;

  // The rings take what is left. Where that is little, smaller stages keep more copies in flight.
  static constexpr int kRingBytes = (kSharedBytes - kCells * kCellBytes - sizeof(Request)) / kSlices - 2 * kBankBytes;
  static constexpr int kStageSteps = kSlices < kMostSlices ? 2 : 1;
  using Ring = WeightRing<kRingBytes / (kStageSteps * kKernelSide * kTileBytes), kStageSteps>;

  Ring rings[kSlices];
  // Takes the results of the columns that are no squares, so that their cells stay zero.
  alignas(kBankBytes) std::uint8_t dump[kBankBytes];
  uint4 cells[kCells];
  Request request;
  // A phase ends when a slice has been written. A fast warpgroup may be a layer ahead of a slow one, so each buffer
  // has its own.
  Barrier written[2][kSlices];

  // The first square of the first plane.
  __device__ uint4* planes(Buffer buffer) { return cells + kMarginCells + buffer * kTrunkPlanes * kPlaneCells; }

  // The heads take over the buffers.
  __device__ HeadSums& head_sums() {
    static_assert(sizeof(HeadSums) <= kBranchPlanes * kPlaneBytes);
    return *reinterpret_cast<HeadSums*>(planes(kBranch));
  }
  __device__ auto& head_scratch() { return *reinterpret_cast<HeadScratch<block_threads(kSlices)>*>(planes(kTrunk)); }
};

}  // namespace tokin::nn::tower::hopper
