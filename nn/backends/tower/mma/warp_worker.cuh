#pragma once

#include "nn/backends/tower/mma/block_memory.cuh"
#include "nn/backends/tower/mma/convolution.cuh"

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
    const std::uint8_t* const blocks = weights_.convolutions + kStemSteps * kLayerStepBytes;
    run_stem();
    run_blocks(blocks);
    run_heads(blocks + 2 * weights_.shape.blocks * kTaps * kRowSteps * kLayerStepBytes);
  }

 private:
  static constexpr bool kIsInt8 = kFormat == Format::kInt8;
  // Of the stem and the heads.
  static constexpr Arithmetic kFp16Arithmetic = kIsInt8 ? Arithmetic::kFp16Sums : kArithmetic;
  static constexpr int kTiles = kChannels / kWarps / kTileChannels;
  static constexpr int kRowSteps = steps_of(kChannels, kFormat);

  // As far ahead as the registers allow. Without Tensor Cores a step is long enough to hide a load by itself.
  static constexpr bool kHasSpareRegisters = kTiles <= 3 || kArithmetic == Arithmetic::kFp16Sums;
  static constexpr int kStepsAhead = kHasSpareRegisters && kArithmetic != Arithmetic::kCudaCores ? 2 : 1;

  // The first of the lane's two channels in one of the warp's `tiles`, and the first of its two squares in a run.
  __device__ int channel_of(int tile, int tiles = kTiles) const {
    return (warp_ * tiles + tile) * kTileChannels + lane_index() / 4 * 2;
  }
  __device__ static int square_of(int run) { return run * kRunSquares + lane_index() % 4 * 2; }

  __device__ __forceinline__ void run_stem() {
    using StemSums = Sums<kFp16Arithmetic, kTiles>;
    constexpr int kPlaneSteps = steps_of(kSliceChannels, Format::kFp16);
    WeightQueue<kTiles, kStepsAhead> queue(weights_.convolutions, warp_);
    StemSums sums;
    load_terms(0);
    const Board<StemSums, Memory::kRowBytes> board(memory_.rows, memory_.border);
    board.template add_taps<kPlaneSteps, kRuns>(sums, queue, 0, kTaps);
    SharedAddress flags[StemSums::kRows];
#pragma unroll 1
    for (int slice = 0; slice < kFlagChannels / kSliceChannels; ++slice) {
      for (SharedAddress& row : flags)
        row = address_of(memory_.input.flags) + slice * kPlaneSteps * kStepBytes + StemSums::first_byte();
      add_rows<kPlaneSteps, kRuns>(sums, queue, flags);
    }
    end_layer(sums, 0);
  }

  __device__ __forceinline__ void run_blocks(const std::uint8_t* first_step) {
    // In INT8 the border is not zero, so the corner needs the taps that fall off the board too.
    constexpr int kWholeTaps = kIsInt8 ? kTaps : kCornerTaps;
    using BlockSums = Sums<kArithmetic, kTiles>;
    WeightQueue<kTiles, kStepsAhead> queue(first_step, warp_);
    BlockSums sums;
    const Board<BlockSums, row_bytes(kChannels, kFormat)> board(kIsInt8 ? memory_.int8_rows[0] : memory_.rows[0],
                                                                memory_.border);
#pragma unroll 1
    for (int layer = 1; layer <= 2 * weights_.shape.blocks; ++layer) {
      load_terms(layer);
      board.template add_taps<kRowSteps, kRuns>(sums, queue, 0, kWholeTaps);
      board.template add_taps<kRowSteps, kRuns - 1>(sums, queue, kWholeTaps, kTaps);
      end_layer(sums, layer);
    }
  }

  __device__ __forceinline__ void run_heads(const std::uint8_t* first_step) {
    using HeadSums = Sums<kArithmetic == Arithmetic::kCudaCores ? kArithmetic : Arithmetic::kFp32Sums, 1>;
    constexpr int kSteps = steps_of(kChannels, Format::kFp16);
    WeightQueue<1, kArithmetic == Arithmetic::kCudaCores ? 1 : kMostStepsAhead> queue(first_step, warp_);
    HeadSums sums;
    const int channel = channel_of(0, 1);
    const ChannelTerms* terms = weights_.terms + (2 * weights_.shape.blocks + 1) * kChannels + channel;
    const float2 bias = {terms[0].bias, terms[1].bias};
    const Board<HeadSums, Memory::kRowBytes> board(memory_.rows, memory_.border);
    board.template add_tap<kSteps, kRuns>(sums, queue, kCentreTap);
    __syncthreads();
#pragma unroll
    for (int index = 0; index < 2 * kRuns; ++index) {
      const int square = square_of(index / 2) + index % 2;
      if (square >= kSquares) continue;
      const float2 pair = sums.at[index / 2][0].get().squares[index % 2];
      memory_.head_sums[channel][square] = pair.x + bias.x;
      memory_.head_sums[channel + 1][square] = pair.y + bias.y;
    }
    __syncthreads();
  }

  __device__ __forceinline__ void load_terms(int layer) {
#pragma unroll
    for (int index = 0; index < 2 * kTiles; ++index)
      terms_[index / 2][index % 2] = weights_.terms[layer * kChannels + channel_of(index / 2) + index % 2];
  }

  // Replaces the layer's input by its results, and leaves the sums as the next layer starts.
  template <class LayerSums>
  __device__ __forceinline__ void end_layer(LayerSums& sums, int layer) {
    __syncthreads();
#pragma unroll
    for (int index = 0; index < kRuns * kTiles; ++index) {
      const int run = index / kTiles;
      const int tile = index % kTiles;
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
      std::uint32_t& stored = fp16_pair(square_of(run) + index, tile);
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
      const int square = square_of(run) + index;
      std::uint32_t& trunk = fp16_pair(square, tile);
      const bool is_trunk = layer % 2 == 0;
      const float2 skip = unpack_fp16(is_trunk && layer > 0 ? trunk : 0);
      const float first = activated(patch.squares[index].x * terms[0].scale + terms[0].bias + skip.x);
      const float second = activated(patch.squares[index].y * terms[1].scale + terms[1].bias + skip.y);
      if (is_trunk) trunk = pack_fp16(first, second);
      reinterpret_cast<std::uint16_t&>(memory_.int8_rows[square][channel_of(tile)]) =
          __byte_perm(to_int8(first, terms[0]), to_int8(second, terms[1]), 0x40);
    }
    sums = {};
  }

  // In the lowest byte. Adding 2^23 rounds to a whole number, faster than a conversion does.
  __device__ std::uint32_t to_int8(float value, const ChannelTerms& terms) const {
    constexpr float kShare = 1 / kLargestInt8Input;
    const float share = __saturatef(value * (terms.stored_scale * kShare) + terms_[0][0].zero_point * kShare);
    return __float_as_uint(share * kLargestInt8Input + (1 << 23));
  }

  // Both are computed, so that the stores form one run without branches.
  __device__ float activated(float value) const {
    const float smooth = swish(value);
    const float rectified = relu(value);
    return weights_.shape.activation == Activation::kSwish ? smooth : rectified;
  }

  __device__ static bool is_square(int run, int index) { return run < kRuns - 1 || square_of(run) + index < kSquares; }
  __device__ std::uint32_t& fp16_pair(int square, int tile) const {
    return reinterpret_cast<std::uint32_t&>(memory_.rows[square][2 * channel_of(tile)]);
  }

  Memory& memory_;
  const Weights& weights_;
  int warp_;
  ChannelTerms terms_[kTiles][2];
};

}  // namespace tokin::nn::tower::mma
