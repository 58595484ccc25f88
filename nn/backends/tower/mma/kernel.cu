// The portable tower kernel, for compute capability 7.5 and later. It is compiled once for each TOKIN_CHANNELS and
// TOKIN_VARIANT, which is an Arithmetic.
#include "nn/backends/tower/mma/warp_worker.cuh"

namespace tokin::nn::tower::mma {

using Worker = WarpWorker<TOKIN_CHANNELS, Arithmetic::TOKIN_VARIANT>;
using Memory = Worker::Memory;
static_assert(sizeof(Memory) == shared_bytes(TOKIN_CHANNELS, Worker::kFormat));

__device__ void fetch(Memory& memory, const Request& request) {
  if (threadIdx.x < sizeof(RequestHead) / sizeof(uint4))
    reinterpret_cast<uint4*>(&memory.input.request)[threadIdx.x] =
        reinterpret_cast<const uint4*>(&request)[threadIdx.x];
  for (int word = threadIdx.x; word < sizeof(memory.border) / 4; word += kThreads) memory.border[word] = 0;
  __syncthreads();
}

__device__ void unpack_input(Memory& memory) {
  const Features& features = memory.input.request.features;
#pragma unroll 1
  for (int index = threadIdx.x; index < kSquares * kSliceChannels / 8; index += kThreads) {
    const int square = index % kSquares;
    const int cell = index / kSquares;
    reinterpret_cast<uint4*>(memory.rows[square])[cell] = unpack_features(features, square, 8 * cell);
  }
  if (threadIdx.x < kFlagChannels / 8)
    memory.input.flags[threadIdx.x] = unpack_features(features, 0, kSliceChannels + 8 * threadIdx.x);
  __syncthreads();
}

// Two blocks share a multiprocessor, so that one multiplies while the other stores its results.
extern "C" __global__ void __launch_bounds__(kThreads, 2)
    tower(const __grid_constant__ Weights weights, const __grid_constant__ Pass pass) {
  extern __shared__ __align__(kBankBytes) std::uint8_t shared[];
  auto& memory = *reinterpret_cast<Memory*>(shared);
  const Request& request = pass.requests[blockIdx.x];

  fetch(memory, request);
  const int move_count = memory.input.request.move_count;
  unpack_input(memory);
  Worker(memory, weights).run();
  const auto sums = [&](int channel, int square) { return memory.head_sums[channel][square]; };
  answer(weights, pass, sums, request.labels, move_count, memory.head_scratch);
}

}  // namespace tokin::nn::tower::mma
