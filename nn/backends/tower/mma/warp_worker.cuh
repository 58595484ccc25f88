#pragma once

#include "nn/backends/tower/mma/block_memory.cuh"

namespace tokin::nn::tower::mma {

// One thread of the warp that computes a quarter of every layer's channels.
template <int kChannels, Arithmetic kArithmetic>
class WarpWorker {
 public:
  static constexpr Format kFormat = format_of(kArithmetic);
  using Memory = BlockMemory<kChannels, kFormat>;

  __device__ WarpWorker(Memory& memory, const Weights& weights)
      : memory_(memory), weights_(weights), warp_(warp_index()) {}

  // From the input in the rows to the heads' sums.
  __device__ __forceinline__ void run() {
    constexpr int kLayerStepBytes = kChannels * kStepBytes;
    const std::uint8_t* const blocks = weights_.layers + kStemSteps * kLayerStepBytes;
    load_terms(0);
    auto sums = stem_sums<kChannels, kArithmetic>(memory_, weights_.layers, warp_);
    end_layer(sums, 0);
    run_blocks(blocks);
    const int layers = 2 * weights_.shape.blocks;
    run_heads<kChannels, kArithmetic>(memory_, blocks + layers * kTaps * kRowSteps * kLayerStepBytes,
                                      weights_.terms + (layers + 1) * kChannels, warp_);
  }

 private:
  static constexpr bool kIsInt8 = kFormat == Format::kInt8;
  static constexpr int kTiles = warp_tiles(kChannels);
  static constexpr int kRowSteps = steps_of(kChannels, kFormat);
  using BlockSums = LayerSums<kArithmetic, kChannels>;
  using Part = typename BlockSums::Part;

  __device__ int channel_of(int tile) const { return channel_of_tile(nth_tile(kChannels, warp_, tile)); }
  __device__ static int square_of(int run, int index) { return square_of_run(Part::run_on_board(run)) + index; }

  __device__ __forceinline__ void run_blocks(const std::uint8_t* first_step) {
    // In INT8 the border is not zero, so the corner needs the taps that fall off the board too.
    constexpr int kWholeTaps = kIsInt8 ? kTaps : kCornerTaps;
    WeightQueue<kChannels, steps_ahead(kChannels, kArithmetic)> queue(first_step, warp_);
    BlockSums sums;
    const Board<BlockSums, kIsInt8 ? Memory::kInt8RowBytes : Memory::kRowBytes> board(
        kIsInt8 ? memory_.int8_rows : memory_.rows, memory_.border);
#pragma unroll 1
    for (int layer = 1; layer <= 2 * weights_.shape.blocks; ++layer) {
      load_terms(layer);
      board.template add_taps<kRowSteps, kRuns>(sums, queue, 0, kWholeTaps);
      board.template add_taps<kRowSteps, kRuns - 1>(sums, queue, kWholeTaps, kTaps);
      end_layer(sums, layer);
    }
  }

  __device__ __forceinline__ void load_terms(int layer) {
#pragma unroll
    for (int index = 0; index < 2 * kTiles; ++index)
      terms_[index / 2][index % 2] = weights_.terms[layer * kChannels + channel_of(index / 2) + index % 2];
  }

  // Replaces the layer's input by its results, and leaves the sums as the next layer starts.
  template <class StemOrBlockSums>
  __device__ __forceinline__ void end_layer(StemOrBlockSums& sums, int layer) {
    __syncthreads();
#pragma unroll
    for (int index = 0; index < kRuns * kTiles; ++index) {
      const int run = index / kTiles;
      const int tile = index % kTiles;
      if (!Part::keeps(run, tile)) continue;
      if constexpr (kIsInt8) {
        store_int8(sums.at[run][tile], layer, run, tile);
      } else {
        store_fp16(sums.at[run][tile], layer, run, tile);
      }
    }
    if (kIsInt8 && threadIdx.x < (kBankBytes + kChannels) / 4)
      memory_.border[threadIdx.x] = 0x01010101 * static_cast<std::uint32_t>(terms_[0][0].zero_point);
    __syncthreads();
  }

  // The skip path takes no memory: a block's first layer reads the trunk as it overwrites it, and the second layer's
  // sums start from that.
  template <class Accumulator>
  __device__ __forceinline__ void store_fp16(Accumulator& sums, int layer, int run, int tile) {
    const Patch patch = sums.get();
    std::uint32_t skip[2] = {};
#pragma unroll
    for (int index = 0; index < 2; ++index) {
      if (!is_square(run, index)) continue;
      std::uint32_t& stored = fp16_pair(square_of(run, index), tile);
      if (layer % 2 == 1) skip[index] = stored;
      stored = pack_fp16(activated(patch.squares[index].x + terms_[tile][0].bias),
                         activated(patch.squares[index].y + terms_[tile][1].bias));
    }
    sums.set(skip[0], skip[1]);
  }

  template <class Accumulator>
  __device__ __forceinline__ void store_int8(Accumulator& sums, int layer, int run, int tile) {
    const Patch patch = sums.get();
    const ChannelTerms(&terms)[2] = terms_[tile];
#pragma unroll
    for (int index = 0; index < 2; ++index) {
      if (!is_square(run, index)) continue;
      const int square = square_of(run, index);
      std::uint32_t& trunk = fp16_pair(square, tile);
      const bool is_trunk = layer % 2 == 0;
      const float2 skip = unpack_fp16(is_trunk && layer > 0 ? trunk : 0);
      const float first = activated(patch.squares[index].x * terms[0].scale + terms[0].bias + skip.x);
      const float second = activated(patch.squares[index].y * terms[1].scale + terms[1].bias + skip.y);
      if (is_trunk) trunk = pack_fp16(first, second);
      reinterpret_cast<std::uint16_t&>(memory_.int8_row(square)[channel_of(tile)]) =
          pack_int8(int8_share(first, terms[0]), int8_share(second, terms[1]));
    }
    sums = {};
  }

  __device__ float int8_share(float value, const ChannelTerms& terms) const {
    constexpr float kShare = 1 / kLargestInt8Input;
    return value * (terms.stored_scale * kShare) + terms_[0][0].zero_point * kShare;
  }

  // Both are computed, so that the stores form one run without branches.
  __device__ float activated(float value) const {
    const float smooth = swish(value);
    const float rectified = relu(value);
    return weights_.shape.activation == Activation::kSwish ? smooth : rectified;
  }

  __device__ std::uint32_t& fp16_pair(int square, int tile) const {
    return reinterpret_cast<std::uint32_t&>(memory_.row(square)[2 * channel_of(tile)]);
  }

  Memory& memory_;
  const Weights& weights_;
  int warp_;
  ChannelTerms terms_[kTiles][2];
};

}  // namespace tokin::nn::tower::mma
