// The tower kernel for compute capability 9.0. It is compiled once for each TOKIN_CHANNELS and TOKIN_VARIANT, which is
// a Format.
#include "nn/backends/tower/hopper/slice_worker.cuh"

namespace tokin::nn::tower::hopper {

constexpr int kSlices = slices_of(TOKIN_CHANNELS);
constexpr int kThreads = block_threads(kSlices);
using Memory = BlockMemory<kSlices>;
static_assert(sizeof(Memory) <= kSharedBytes);

// Starts to copy the request's bytes in [begin, end) across the bus, a cell for each thread.
__device__ void fetch(Request& copy, const Request& request, int begin, int end) {
  static_assert(sizeof(Request) <= kFewestSlices * kWarpgroupThreads * kCellBytes);
  if (const int offset = begin + threadIdx.x * kCellBytes; offset < end)
    start_cell_copy(address_of(&copy) + offset, reinterpret_cast<const char*>(&request) + offset);
}

__device__ void initialise(Memory& memory) {
  for (int cell = threadIdx.x; cell < Memory::kCells; cell += kThreads) memory.cells[cell] = {};
  if (threadIdx.x < kSlices) {
    memory.rings[threadIdx.x].initialise();
    for (auto& barriers : memory.written) barriers[threadIdx.x].initialise(kWarpgroupThreads);
  }
  publish_writes();
}

// By the slices' warpgroups.
__device__ void unpack_input(Memory& memory, int input_slices) {
  const int cells = input_slices * slice_planes(Format::kFp16) * kSquares;
  for (int index = threadIdx.x; index < cells; index += kSlices * kWarpgroupThreads) {
    const int plane = index / kSquares;
    const int square = index % kSquares;
    memory.planes(kBranch)[plane * kPlaneCells + cell_of(square)] =
        unpack_features(memory.request.features, square, plane * cell_channels(Format::kFp16));
  }
  publish_writes();
  sync_first(kSlices * kWarpgroupThreads);
}

extern "C" __global__ void __launch_bounds__(kThreads, 1)
    tower(const __grid_constant__ Weights weights, const __grid_constant__ Pass pass) {
  // The features and the move count.
  constexpr int kUrgentBytes = sizeof(Features) + kCellBytes;
  auto& memory = shared_memory<Memory>();
  const Shape& shape = weights.shape;
  const Request& request = pass.requests[blockIdx.x];

  fetch(memory.request, request, 0, kUrgentBytes);
  initialise(memory);
  await_cell_copies();
  __syncthreads();
  fetch(memory.request, request, kUrgentBytes,
        address_of(memory.request.labels + memory.request.move_count) - address_of(&memory.request));

  const int warp = warp_index();
  if (const int slice = warp - kSlices * kWarpgroupWarps; slice < 0) {
    unpack_input(memory, shape.input_slices);
    SliceWorker<TOKIN_CHANNELS, Format::TOKIN_VARIANT>(memory, weights, warp).run();
  } else if (slice < kSlices && lane_index() == 0) {
    memory.rings[slice].produce(weights.layers + std::uint64_t{kTileBytes} * stream_tiles(shape) * slice,
                                slice == 0 ? stream_tiles(shape) : trunk_tiles(shape));
  }
  // Either barrier orders the heads' sums before their use, but with only one, compute-sanitizer's racecheck does not
  // see that for the producers' warps.
  __syncwarp();
  __syncthreads();
  await_cell_copies();
  __syncthreads();

  const auto sums = [&](int channel, int square) { return memory.head_sums()[channel][cell_of(square)]; };
  answer(weights, pass, sums, memory.request.labels, memory.request.move_count, memory.head_scratch());
}

}  // namespace tokin::nn::tower::hopper
