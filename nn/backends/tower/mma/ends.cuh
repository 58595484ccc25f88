#pragma once

#include "nn/backends/tower/heads.cuh"
#include "nn/backends/tower/mma/convolution.cuh"

// What comes before and after the blocks, for both kernels that run on mma. `Memory` is either's BlockMemory.
namespace tokin::nn::tower::mma {

// The start of a Request.
struct RequestHead {
  Features features;
  std::uint16_t move_count;
};

union StemInput {
  RequestHead request;
  // Once the request is unpacked. One row serves all squares.
  uint4 flags[kFlagChannels / 8];
};

static_assert(sizeof(StemInput) == kStemInputBytes);

template <class Memory>
__device__ void fetch(Memory& memory, const Request& request) {
  if (threadIdx.x < sizeof(RequestHead) / sizeof(uint4))
    reinterpret_cast<uint4*>(&memory.input.request)[threadIdx.x] =
        reinterpret_cast<const uint4*>(&request)[threadIdx.x];
  for (int word = threadIdx.x; word < sizeof(memory.border) / 4; word += kThreads) memory.border[word] = 0;
  __syncthreads();
}

template <class Memory>
__device__ void unpack_input(Memory& memory) {
  const Features& features = memory.input.request.features;
#pragma unroll 1
  for (int index = threadIdx.x; index < kSquares * kSliceChannels / 8; index += kThreads) {
    const int square = index % kSquares;
    const int cell = index / kSquares;
    reinterpret_cast<uint4*>(memory.row(square))[cell] = unpack_features(features, square, 8 * cell);
  }
  const bool has_flags = threadIdx.x < kFlagChannels / 8;
  const uint4 flags = has_flags ? unpack_features(features, 0, kSliceChannels + 8 * threadIdx.x) : uint4{};
  __syncthreads();
  if (has_flags) memory.input.flags[threadIdx.x] = flags;
  __syncthreads();
}

// Without the bias.
template <int kChannels, Arithmetic kArithmetic, class Memory>
__device__ __forceinline__ auto stem_sums(Memory& memory, const std::uint8_t* first_step, int warp) {
  using StemSums = LayerSums<fp16_arithmetic_of(kArithmetic), kChannels>;
  constexpr int kPlaneSteps = steps_of(kSliceChannels, Format::kFp16);
  WeightQueue<kChannels, steps_ahead(kChannels, kArithmetic)> queue(first_step, warp);
  StemSums sums;
  const Board<StemSums, Memory::kRowBytes> board(memory.rows, memory.border);
  board.template add_taps<kPlaneSteps, kRuns>(sums, queue, 0, kTaps);
  SharedAddress flags[StemSums::kRows];
#pragma unroll 1
  for (int slice = 0; slice < kFlagChannels / kSliceChannels; ++slice) {
    for (SharedAddress& row : flags)
      row = address_of(memory.input.flags) + slice * kPlaneSteps * kStepBytes + StemSums::first_byte();
    add_rows<kPlaneSteps, kRuns>(sums, queue, flags);
  }
  return sums;
}

// From the trunk, in FP16 at the start of each row, to the heads' sums.
template <int kChannels, Arithmetic kArithmetic, class Memory>
__device__ __forceinline__ void run_heads(Memory& memory, const std::uint8_t* first_step, const ChannelTerms* terms,
                                          int warp) {
  using HeadSums = Sums<kArithmetic == Arithmetic::kCudaCores ? kArithmetic : Arithmetic::kFp32Sums, 1>;
  constexpr int kSteps = steps_of(kChannels, Format::kFp16);
  WeightQueue<kSliceChannels, kArithmetic == Arithmetic::kCudaCores ? 1 : kMostStepsAhead> queue(first_step, warp);
  HeadSums sums;
  const int channel = channel_of_tile(warp);
  const float2 bias = {terms[channel].bias, terms[channel + 1].bias};
  const Board<HeadSums, Memory::kRowBytes> board(memory.rows, memory.border);
  board.template add_tap<kSteps, kRuns>(sums, queue, kCentreTap);
  __syncthreads();
#pragma unroll
  for (int index = 0; index < 2 * kRuns; ++index) {
    const int square = square_of_run(index / 2) + index % 2;
    if (square >= kSquares) continue;
    const float2 pair = sums.at[index / 2][0].get().squares[index % 2];
    memory.head_sums[channel][square] = pair.x + bias.x;
    memory.head_sums[channel + 1][square] = pair.y + bias.y;
  }
  __syncthreads();
}

// A whole kernel: the thread block's board from its request to its response.
template <class Worker>
__device__ __forceinline__ void run_board(const Weights& weights, const Pass& pass) {
  auto& memory = shared_memory<typename Worker::Memory>();
  const Request& request = pass.requests[blockIdx.x];

  fetch(memory, request);
  const int move_count = memory.input.request.move_count;
  unpack_input(memory);
  Worker(memory, weights).run();
  const auto sums = [&](int channel, int square) { return memory.head_sums[channel][square]; };
  answer(weights, pass, sums, request.labels, move_count, memory.head_scratch);
}

}  // namespace tokin::nn::tower::mma
