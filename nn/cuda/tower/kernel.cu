#include <cstddef>

#include "nn/cuda/tower/kernel.h"
#include "nn/cuda/tower/slice_worker.cuh"

namespace tokin::nn::cuda::tower {
namespace {

// A warpgroup for each slice, and one more in which a warp streams each slice's weights.
constexpr int block_threads(int slices) { return (slices + 1) * kGroupThreads; }

// Starts to copy the request's bytes in [begin, end) across the bus, a cell for each thread.
__device__ void fetch(Request& copy, const Request& request, int begin, int end) {
  static_assert(sizeof(Request) <= kFewestSlices * kGroupThreads * kCellBytes);
  if (const int offset = begin + threadIdx.x * kCellBytes; offset < end) {
    __pipeline_memcpy_async(reinterpret_cast<char*>(&copy) + offset, reinterpret_cast<const char*>(&request) + offset,
                            kCellBytes);
  }
  __pipeline_commit();
}

template <int kSlices>
__device__ void initialise(BlockMemory<kSlices>& memory) {
  for (int cell = threadIdx.x; cell < memory.kCells; cell += block_threads(kSlices)) memory.cells[cell] = {};
  if (threadIdx.x == 0) memory.best_label_key = 0;
  if (threadIdx.x < kSlices) {
    memory.rings[threadIdx.x].initialise();
    for (auto& barriers : memory.written) barriers[threadIdx.x].initialise(kGroupThreads);
  }
  publish_writes();
}

// By the slices' warpgroups.
template <int kSlices>
__device__ void unpack_input(BlockMemory<kSlices>& memory, int input_slices) {
  constexpr int kChannels = cell_channels(Format::kFp16);
  const int cells = input_slices * slice_planes(Format::kFp16) * kSquares;
  for (int index = threadIdx.x; index < cells; index += kSlices * kGroupThreads) {
    const int plane = index / kSquares;
    const int square = index % kSquares;
    const auto pair = [&](int place) {
      constexpr std::uint32_t kOne = 0x3C00;
      const Features& features = memory.request.features;
      const int channel = plane * kChannels + place;
      return kOne * features.at(square, channel) | (kOne << 16) * features.at(square, channel + 1);
    };
    memory.planes(kBranch)[plane * kPlaneCells + cell_of(square)] = {pair(0), pair(2), pair(4), pair(6)};
  }
  publish_writes();
  sync_first(kSlices * kGroupThreads);
}

template <int kSlices, Format kFormat>
__global__ void __launch_bounds__(block_threads(kSlices), 1)
    tower_kernel(const __grid_constant__ Weights weights, const __grid_constant__ Pass pass) {
  static_assert(sizeof(BlockMemory<kSlices>) <= kSharedBytes);
  constexpr int kThreads = block_threads(kSlices);
  // The features and the move count.
  constexpr int kUrgentBytes = sizeof(Features) + kCellBytes;
  extern __shared__ __align__(kBankBytes) std::uint8_t shared_bytes[];
  auto& memory = *reinterpret_cast<BlockMemory<kSlices>*>(shared_bytes);
  const Shape& shape = weights.shape;
  const Request& request = pass.requests[blockIdx.x];

  fetch(memory.request, request, 0, kUrgentBytes);
  initialise(memory);
  __pipeline_wait_prior(0);
  __syncthreads();
  fetch(memory.request, request, kUrgentBytes,
        offsetof(Request, labels) + memory.request.move_count * sizeof(*request.labels));

  const int warp = warp_index();
  if (const int slice = warp - kSlices * kGroupWarps; slice < 0) {
    unpack_input(memory, shape.input_slices);
    SliceWorker<kSlices, kFormat>(memory, weights, warp).run();
  } else if (slice < kSlices && lane_index() == 0) {
    memory.rings[slice].produce(weights.streams + std::size_t{kTileBytes} * shape.stream_tiles() * slice,
                                slice == 0 ? shape.stream_tiles() : shape.trunk_tiles);
  }
  __syncwarp();
  __pipeline_wait_prior(0);
  __syncthreads();

  answer_policy<kThreads>(weights, memory.head_sums(), memory.request, memory.best_label_key,
                          pass.responses[blockIdx.x]);
  Party<kThreads> party(weights, pass);
  if (party.contribute(memory.head_sums())) party.answer_values(memory.dense_memory(), pass.responses);
}

struct Variant {
  void (*kernel)(Weights, Pass);
  int shared_bytes;
};

template <int kSlices = kFewestSlices>
Variant variant_for(const Shape& shape) {
  if constexpr (kSlices < kMostSlices) {
    if (shape.slices > kSlices) return variant_for<kSlices + 1>(shape);
  }
  return {shape.format == Format::kFp16 ? tower_kernel<kSlices, Format::kFp16> : tower_kernel<kSlices, Format::kFp8>,
          sizeof(BlockMemory<kSlices>)};
}

}  // namespace

cudaError_t prepare(const Shape& shape) {
  const Variant variant = variant_for(shape);
  return cudaFuncSetAttribute(variant.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, variant.shared_bytes);
}

cudaError_t launch(cudaStream_t stream, const Weights& weights, const Pass& pass) {
  const Variant variant = variant_for(weights.shape);
  variant.kernel<<<pass.boards, block_threads(weights.shape.slices), variant.shared_bytes, stream>>>(weights, pass);
  return cudaGetLastError();
}

}  // namespace tokin::nn::cuda::tower
