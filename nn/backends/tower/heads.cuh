#pragma once

#include "nn/backends/cuda/label_key.cuh"
#include "nn/backends/tower/arguments.h"
#include "nn/backends/tower/ptx.cuh"

// What follows the heads' convolution. All kThreads of a block call each function. `sums(channel, square)` gives that
// convolution's results.
namespace tokin::nn::tower {

// In shared memory.
template <int kThreads>
struct HeadScratch {
  unsigned long long best_label_keys[kThreads / kWarpThreads];
  float values[kThreads / kWarpThreads][kDenseBoards];
};

__device__ inline float activate(Activation activation, float value) {
  if (activation == Activation::kNone) return value;
  return activation == Activation::kRelu ? relu(value) : swish(value);
}

__device__ inline unsigned long long warp_max(unsigned long long key) {
  for (int offset = kWarpThreads / 2; offset > 0; offset /= 2) key = max(key, __shfl_xor_sync(kAllLanes, key, offset));
  return key;
}

template <int kThreads, class HeadSums>
__device__ void answer_policy(const Weights& weights, HeadSums sums, const std::uint16_t* labels, int move_count,
                              HeadScratch<kThreads>& scratch, Response& response) {
  const auto logit = [&](int label) {
    return sums(label / kSquares, label % kSquares) + __ldg(weights.policy_bias + label);
  };
  unsigned long long best = 0;
#pragma unroll 6
  for (int first = 0; first < kLabels; first += kThreads) {
    const int label = min(first + static_cast<int>(threadIdx.x), kLabels - 1);
    best = max(best, cuda::label_key(logit(label), label));
  }
  best = warp_max(best);
  if (lane_index() == 0) scratch.best_label_keys[threadIdx.x / kWarpThreads] = best;
#pragma unroll 1
  for (int move = threadIdx.x; move < move_count; move += kThreads) response.logits[move] = logit(labels[move]);
  __syncthreads();
  if (threadIdx.x >= kWarpThreads) return;
  best = warp_max(scratch.best_label_keys[threadIdx.x % (kThreads / kWarpThreads)]);
  if (threadIdx.x == 0) response.best_label = cuda::label_of_key(best);
}

// The dense layer's weights are as large as two convolutions', and each is used once a board. So kDenseBoards boards
// leave their inputs in device memory, and the last to finish reads the weights for all.
template <int kThreads>
class ValueHead {
 public:
  __device__ ValueHead(const Weights& weights, const Pass& pass)
      : weights_(weights),
        first_board_(blockIdx.x / kDenseBoards * kDenseBoards),
        boards_(min(kDenseBoards, pass.boards - first_board_)),
        inputs_(pass.dense_inputs + blockIdx.x / kDenseBoards * weights.shape.dense_inputs()),
        finished_boards_(pass.finished_boards[blockIdx.x / kDenseBoards]) {}

  // Returns whether this board is the last.
  template <class HeadSums>
  __device__ bool contribute(HeadSums sums) {
    const int channels = weights_.shape.value_channels;
#pragma unroll 1
    for (int input = threadIdx.x; input < kSquares * channels; input += kThreads) {
      const float value =
          activate(weights_.shape.value_activation, sums(kPolicyChannels + input % channels, input / channels));
      inputs_[dense_input_index(blockIdx.x % kDenseBoards, input)] = pack_fp16(value, 0);
    }
    __syncthreads();
    bool is_last = false;
    if (threadIdx.x == 0) {
      __threadfence();
      is_last = atomicAdd(&finished_boards_, 1) == boards_ - 1;
      if (is_last) finished_boards_ = 0;  // for the next launch
      __threadfence();
    }
    return __syncthreads_or(is_last) != 0;
  }

  __device__ void answer(HeadScratch<kThreads>& scratch, Response* responses) const {
    const int warp = warp_index();
    float values[2] = {};
#pragma unroll 1
    for (int tile = warp * kUnitTiles; tile < weights_.shape.dense_unit_tiles; tile += kWarps * kUnitTiles)
      add_units(tile, values);
    for (int board = 0; board < 2; ++board) {
      for (int offset = 4; offset < kWarpThreads; offset *= 2)
        values[board] += __shfl_xor_sync(kAllLanes, values[board], offset);
      if (lane_index() < 4) scratch.values[warp][2 * lane_index() + board] = values[board];
    }
    __syncthreads();

    if (threadIdx.x >= boards_) return;
    float value = weights_.shape.value_bias;
    for (int other = 0; other < kWarps; ++other) value += scratch.values[other][threadIdx.x];
    responses[first_board_ + threadIdx.x].value = 1 / (1 + __expf(-value));
  }

 private:
  static constexpr int kWarps = kThreads / kWarpThreads;
  // Few warps have many registers each, and need them to keep enough loads under way.
  static constexpr int kUnitTiles = kWarps <= 4 ? kDenseUnitGroup : 1;

  // Units are the products' rows, and boards their columns.
  __device__ void add_units(int first_unit_tile, float (&values)[2]) const {
    const int tiles = weights_.shape.dense_input_tiles;
    const int lane = lane_index();
    const uint4* weights =
        reinterpret_cast<const uint4*>(weights_.dense_weights) + lane +
        (first_unit_tile / kDenseUnitGroup * tiles * kDenseUnitGroup + first_unit_tile % kDenseUnitGroup) *
            kWarpThreads;
    const uint2* inputs = reinterpret_cast<const uint2*>(inputs_) + lane;
    float sums[kUnitTiles][4] = {};
#pragma unroll 1
    for (int first = 0; first < tiles; first += kDenseInputGroup) {
      uint2 input_group[kDenseInputGroup];
      uint4 weight_group[kDenseInputGroup][kUnitTiles];
#pragma unroll
      for (int tile = 0; tile < kDenseInputGroup; ++tile) {
        input_group[tile] = inputs[(first + tile) * kWarpThreads];
        for (int unit_tile = 0; unit_tile < kUnitTiles; ++unit_tile)
          weight_group[tile][unit_tile] =
              __ldcg(weights + ((first + tile) * kDenseUnitGroup + unit_tile) * kWarpThreads);
      }
#pragma unroll
      for (int tile = 0; tile < kDenseInputGroup; ++tile) {
        for (int unit_tile = 0; unit_tile < kUnitTiles; ++unit_tile)
          add_product(sums[unit_tile], weight_group[tile][unit_tile], input_group[tile]);
      }
    }
#pragma unroll
    for (int index = 0; index < 4 * kUnitTiles; ++index) {
      const DenseUnit unit = weights_.dense_units[first_unit_tile * kDenseTile + lane / 4 + index / 2 * 8];
      values[index % 2] +=
          unit.weight * activate(weights_.shape.dense_activation, sums[index / 4][index % 4] + unit.bias);
    }
  }

  const Weights& weights_;
  int first_board_;
  int boards_;
  std::uint16_t* inputs_;
  int& finished_boards_;
};

template <int kThreads, class HeadSums>
__device__ void answer(const Weights& weights, const Pass& pass, HeadSums sums, const std::uint16_t* labels,
                       int move_count, HeadScratch<kThreads>& scratch) {
  answer_policy(weights, sums, labels, move_count, scratch, pass.responses[blockIdx.x]);
  ValueHead<kThreads> value_head(weights, pass);
  if (value_head.contribute(sums)) value_head.answer(scratch, pass.responses);
}

}  // namespace tokin::nn::tower
