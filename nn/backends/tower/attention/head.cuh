#pragma once

#include "nn/backends/tower/attention/layout.h"
#include "nn/backends/tower/mma/sums.cuh"

namespace tokin::nn::tower::attention {

// sums += left * right as add_product() computes it, for a card without Tensor Cores.
__device__ __forceinline__ void add_product_by_shuffles(float (&sums)[4], uint4 left, uint2 right) {
  std::uint32_t partial[4] = {};
#pragma unroll
  for (int owner = 0; owner < 4; ++owner) {
    const auto of_row = [&](std::uint32_t own) { return __shfl_sync(kAllLanes, own, owner, 4); };
    const uint4 rows = {of_row(left.x), of_row(left.y), of_row(left.z), of_row(left.w)};
#pragma unroll
    for (int column = 0; column < 2; ++column) {
      const int lane = (lane_index() % 4 * 2 + column) * 4 + owner;
      const uint2 inputs = {__shfl_sync(kAllLanes, right.x, lane), __shfl_sync(kAllLanes, right.y, lane)};
      partial[column] = fma_fp16(rows.x, inputs.x, fma_fp16(rows.z, inputs.y, partial[column]));
      partial[column + 2] = fma_fp16(rows.y, inputs.x, fma_fp16(rows.w, inputs.y, partial[column + 2]));
    }
  }
#pragma unroll
  for (int index = 0; index < 4; ++index) sums[index] += unpack_fp16(partial[index]).x + unpack_fp16(partial[index]).y;
}

// One head's queries, keys and values in a warp's registers, as operands of the two products of attention. Those are
// computed for 16 queries at a time, with the queries as rows.
template <mma::Arithmetic kArithmetic>
class Head {
 public:
  static constexpr int kQueryRows = 16;
  static constexpr int kQueryTiles = (mma::kRuns + 1) / 2;

  // For each of a lane's two queries, lane / 4 and the one 8 later, and for each tile: the four channels from
  // lane % 4 * 4.
  struct Result {
    float4 queries[2][kHeadTiles];
  };

  // Each takes one tile on one run, as mma::Patch::by_channel() gives it. The lane's two channels are a pair of the
  // rotation, and `rotation` has its cosines and sines.
  __device__ __forceinline__ void set_queries(int run, int tile, uint2 channels, uint2 rotation) {
    const uint2 by_square = transposed(rotated(channels, rotation));
    uint4& operand = queries_[run / 2][tile];
    (run % 2 == 0 ? operand.x : operand.y) = by_square.x;
    (run % 2 == 0 ? operand.z : operand.w) = by_square.y;
  }
  __device__ __forceinline__ void set_keys(int run, int tile, uint2 channels, uint2 rotation) {
    keys_[run][tile] = transposed(rotated(channels, rotation));
  }
  __device__ __forceinline__ void set_values(int run, int tile, uint2 channels) {
    uint2(&operands)[2] = values_[run / 2][tile];
    (run % 2 == 0 ? operands[0].x : operands[0].y) = channels.x;
    (run % 2 == 0 ? operands[1].x : operands[1].y) = channels.y;
  }

  // For the next tile of queries. Moving the rest up lets a loop call this, where unrolled code would overflow the
  // instruction cache.
  __device__ __forceinline__ Result attend() {
    float scores[mma::kRuns][4] = {};
#pragma unroll
    for (int tile = 0; tile < kHeadTiles; ++tile) {
#pragma unroll
      for (int run = 0; run < mma::kRuns; ++run) multiply(scores[run], queries_[0][tile], keys_[run][tile]);
#pragma unroll
      for (int next = 1; next < kQueryTiles; ++next) queries_[next - 1][tile] = queries_[next][tile];
    }
    exponentiate<0>(scores);
    exponentiate<2>(scores);

    // A product with ones adds up the softmax's denominators, in far fewer instructions than additions would.
    constexpr std::uint32_t kOnes = 0x3C00'3C00;
    mma::Accumulator<kMixing> totals = {};
    mma::Accumulator<kMixing> mixed[kHeadTiles][2] = {};
#pragma unroll
    for (int run = 0; run < mma::kRuns; run += 2) {
      const auto pair = [&](int in_run, int first) {
        return in_run < mma::kRuns ? pack_fp16(scores[in_run][first], scores[in_run][first + 1]) : 0;
      };
      const uint4 weights = {pair(run, 0), pair(run, 2), pair(run + 1, 0), pair(run + 1, 2)};
#pragma unroll
      for (int index = 0; index < 2 * kHeadTiles; ++index)
        multiply(mixed[index / 2][index % 2].sums, weights, values_[run / 2][index / 2][index % 2]);
      multiply(totals.sums, weights, {kOnes, kOnes});
    }

    const float first = __fdividef(1, totals.get().squares[0].x);
    const float second = __fdividef(1, totals.get().squares[0].y);
    Result result;
#pragma unroll
    for (int tile = 0; tile < kHeadTiles; ++tile) {
      // A tile's even channels were the columns of one product, and its odd channels those of the other.
      const mma::Patch patches[2] = {mixed[tile][0].get(), mixed[tile][1].get()};
      const float2(&even)[2] = patches[0].squares;
      const float2(&odd)[2] = patches[1].squares;
      result.queries[0][tile] = {even[0].x * first, odd[0].x * first, even[1].x * first, odd[1].x * first};
      result.queries[1][tile] = {even[0].y * second, odd[0].y * second, even[1].y * second, odd[1].y * second};
    }
    return result;
  }

 private:
  static constexpr bool kUsesTensorCores = kArithmetic != mma::Arithmetic::kCudaCores;
  // The scores are always summed in FP32, since the exponential magnifies their errors.
  static constexpr mma::Arithmetic kMixing = kUsesTensorCores ? kArithmetic : mma::Arithmetic::kFp32Sums;

  template <class Sums>
  __device__ __forceinline__ static void multiply(Sums& sums, uint4 left, uint2 right) {
    if constexpr (kUsesTensorCores) {
      add_product(sums, left, right);
    } else {
      add_product_by_shuffles(sums, left, right);
    }
  }

  __device__ static uint2 rotated(uint2 pair, uint2 rotation) {
    constexpr std::uint32_t kSigns = 0x8000'8000;
    return {fma_fp16(pair.x, rotation.x, fma_fp16(pair.y, rotation.y ^ kSigns, 0)),
            fma_fp16(pair.y, rotation.x, fma_fp16(pair.x, rotation.y, 0))};
  }
  __device__ static uint2 transposed(uint2 matrices) { return {transpose(matrices.x), transpose(matrices.y)}; }

  // Turns the scores of one of the lane's queries, which start at kFirst in each run, into the numerators of their
  // softmax. The four lanes of a quad share a query.
  template <int kFirst>
  __device__ __forceinline__ static void exponentiate(float (&scores)[mma::kRuns][4]) {
    // log2(e) / sqrt(kHeadChannels)
    constexpr float kFactor = 0.25503486F;
    // Of the last run only the first key is a square.
    constexpr int kScores = 2 * mma::kRuns - 1;
    const auto score = [&](int index) -> float& { return scores[index / 2][kFirst + index % 2]; };
    score(kScores) = 0;
    if (lane_index() % 4 != 0) score(kScores - 1) = -1e30F;

    float highest = score(0);
#pragma unroll
    for (int index = 1; index < kScores; ++index) highest = fmaxf(highest, score(index));
    for (int offset = 1; offset < 4; offset *= 2) highest = fmaxf(highest, __shfl_xor_sync(kAllLanes, highest, offset));
#pragma unroll
    for (int index = 0; index < kScores; ++index)
      score(index) = exp2_approx(score(index) * kFactor - highest * kFactor);
  }

  // The board's odd number of runs leaves parts of the last queries and values at zero.
  uint4 queries_[kQueryTiles][kHeadTiles] = {};
  uint2 keys_[mma::kRuns][kHeadTiles];
  uint2 values_[kQueryTiles][kHeadTiles][2] = {};
};

}  // namespace tokin::nn::tower::attention
