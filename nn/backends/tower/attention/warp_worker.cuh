#pragma once

#include "nn/backends/tower/attention/head.cuh"
#include "nn/backends/tower/attention/rms_norm.cuh"
#include "nn/backends/tower/attention/weight_stream.cuh"

namespace tokin::nn::tower::attention {

// One thread of the warp that has a quarter of the trunk's channels, some of the heads, and a quarter of each
// feed-forward layer.
template <int kChannels, mma::Arithmetic kArithmetic>
class WarpWorker {
 public:
  using Memory = BlockMemory<kChannels>;

  __device__ WarpWorker(Memory& memory, const Weights& weights)
      : memory_(memory),
        weights_(weights),
        shape_(weights.shape),
        offsets_(shape_),
        warp_(warp_index()),
        terms_(weights.terms + first_block_terms(kChannels)),
        trunk_terms_(weights.terms) {}

  // From the input in the rows to the heads' sums.
  __device__ __forceinline__ void run() {
    Trunk trunk;
    run_stem(trunk);
    WeightStream stream(weights_.layers + offsets_.streams + warp_ * offsets_.stream_bytes);
    // One loop for both halves of a block keeps the code small enough for the instruction cache.
#pragma unroll 1
    for (int half = 0; half < 2 * shape_.blocks; ++half) {
      store_normed(trunk);
      Sums<kTiles> sums;
      const Inputs branch = half % 2 == 0 ? attend(stream, half / 2, sums) : feed_forward(stream, sums);
      end_branch(stream, branch, sums, trunk);
    }
    store_for_heads(trunk);
    mma::run_heads<kChannels, kArithmetic>(memory_, weights_.layers + offsets_.heads, weights_.terms + kChannels,
                                           warp_);
  }

 private:
  static constexpr Format kFormat = mma::format_of(kArithmetic);
  static constexpr bool kIsInt8 = kFormat == Format::kInt8;
  static constexpr int kBytes = bytes_of(kFormat);
  static constexpr int kFirstSteps = kIsInt8 ? 2 : 0;
  static constexpr int kRuns = mma::kRuns;
  static constexpr int kTiles = kChannels / mma::kWarps / mma::kTileChannels;

  template <int kTileCount>
  using Sums = mma::Sums<kArithmetic, kTileCount>;
  // The lane's part, without a norm.
  using Trunk = mma::Patch[kRuns][kTiles];
  // A part of each row.
  struct Inputs {
    int first_byte;
    int channels;
  };

  // The terms of the lane's channels in one product. Only INT8 has any.
  template <int kTileCount>
  struct Terms {
    __device__ explicit Terms(const ChannelTerms* first) {
#pragma unroll
      for (int index = 0; kIsInt8 && index < 2 * kTileCount; ++index)
        of_tile[index / 2][index % 2] = first[mma::channel_of_tile(index / 2) + index % 2];
    }

    __device__ mma::Patch results(const Sums<kTileCount>& sums, int run, int tile) const {
      if constexpr (kIsInt8) {
        const auto result = [&](int index) {
          const ChannelTerms& terms = of_tile[tile][index / 2];
          return __int_as_float(sums.at[run][tile].sums[index]) * terms.scale + terms.bias;
        };
        return {{{result(0), result(2)}, {result(1), result(3)}}};
      } else {
        return sums.at[run][tile].get();
      }
    }

    __device__ uint2 in_fp16(const Sums<kTileCount>& sums, int run, int tile) const {
      if constexpr (sizeof(sums.at[run][tile]) == sizeof(uint2)) {
        return {sums.at[run][tile].sums[0], sums.at[run][tile].sums[1]};
      } else {
        return results(sums, run, tile).by_channel();
      }
    }

    ChannelTerms of_tile[kTileCount][2];
  };

  // Calls visit(run, tile, index) for the lane's pairs of channels on the squares square_of_run(run) + index.
  template <int kTileCount, class Visit>
  __device__ __forceinline__ static void for_each_pair(Visit visit) {
#pragma unroll
    for (int pair = 0; pair < 2 * kRuns * kTileCount; ++pair)
      visit(pair / 2 / kTileCount, pair / 2 % kTileCount, pair % 2);
  }

  __device__ int trunk_channel(int tile) const { return mma::channel_of_tile(warp_ * kTiles + tile); }
  // The last run's columns beyond the board repeat its last square.
  __device__ static int square_to_read(int run, int index) {
    return run < kRuns - 1 ? mma::square_of_run(run) + index : kSquares - 1;
  }

  // In INT8 the numbers are shares of the range, counted from its middle.
  __device__ static std::uint32_t pack_inputs(float first, float second) {
    if constexpr (!kIsInt8) return pack_fp16(first, second);
    constexpr float kMiddle = kMiddleInt8Input / kLargestInt8Input;
    return mma::pack_int8(first + kMiddle, second + kMiddle);
  }
  __device__ void store_inputs(int square, int first_byte, int channel, std::uint32_t pair) {
    if constexpr (kIsInt8) {
      memory_.template at<std::uint16_t>(square, first_byte + channel) = pair;
    } else {
      memory_.template at<std::uint32_t>(square, first_byte + 2 * channel) = pair;
    }
  }
  __device__ std::uint32_t& fp16_trunk(int square, int tile) {
    return memory_.template at<std::uint32_t>(square, 2 * trunk_channel(tile));
  }

  // Adds the stream's next weights times kSteps steps of each row.
  template <int kSteps, int kTileCount>
  __device__ __forceinline__ void multiply(WeightStream& stream, int first_byte, Sums<kTileCount>& sums) const {
    using Product = Sums<kTileCount>;
    SharedAddress rows[Product::kRows];
#pragma unroll
    for (int row = 0; row < Product::kRows; ++row) {
      const bool may_be_beyond = row >= Product::kRows - 2;
      const int square = may_be_beyond ? min(Product::square_of(row), kSquares - 1) : Product::square_of(row);
      rows[row] = address_of(memory_.rows) + square * Memory::kRowBytes + first_byte + Product::first_byte();
    }
    WeightStream::Queue<kTileCount> queue{stream};
    mma::add_rows<kSteps, kRuns>(sums, queue, rows);
  }

  // The kFirstSteps of a product. Outside the loop, they read the start from one constant, which saves copying it to
  // each sum.
  template <int kTileCount>
  __device__ __forceinline__ void start(WeightStream& stream, int first_byte, Sums<kTileCount>& sums) const {
    if constexpr (kIsInt8) {
#pragma unroll
      for (int index = 0; index < 4 * kRuns * kTileCount; ++index)
        sums.at[index / 4 / kTileCount][index / 4 % kTileCount].sums[index % 4] = __float_as_uint(kInt8SumStart);
      multiply<kFirstSteps>(stream, first_byte, sums);
    }
  }

  template <int kTileCount>
  __device__ __forceinline__ Sums<kTileCount> times_normed_trunk(WeightStream& stream) const {
    Sums<kTileCount> sums;
    start(stream, normed_start(kChannels, kFormat), sums);
    multiply<mma::steps_of(kChannels, kFormat) - kFirstSteps>(
        stream, normed_start(kChannels, kFormat) + kFirstSteps * mma::kStepBytes, sums);
    return sums;
  }

  __device__ __forceinline__ void run_stem(Trunk& trunk) const {
    const auto sums = mma::stem_sums<kChannels, kArithmetic>(memory_, weights_.layers, warp_);
    const auto* biases = reinterpret_cast<const std::uint32_t*>(weights_.layers + offsets_.square_bias);
    for_each_pair<kTiles>([&](int run, int tile, int index) {
      const float2 sum = sums.at[run][tile].get().squares[index];
      const float2 bias =
          unpack_fp16(__ldg(biases + (square_to_read(run, index) * kChannels + trunk_channel(tile)) / 2));
      trunk[run][tile].squares[index] = {swish(sum.x + bias.x), swish(sum.y + bias.y)};
    });
  }

  // In FP16 only the normed trunk is stored, which cannot overflow. Its norm gives the skip path back.
  __device__ __forceinline__ void store_normed(const Trunk& trunk) {
    const Terms<kTiles> terms(trunk_terms_ + warp_ * kTiles * mma::kTileChannels);
    norm_.measure(trunk, memory_, shape_, warp_);
    RmsNorm::Factors factors;
    norm_.get_inverse(factors);
    for_each_pair<kTiles>([&](int run, int tile, int index) {
      if (!mma::is_square(run, index)) return;
      const int square = mma::square_of_run(run) + index;
      float2 pair = trunk[run][tile].squares[index];
      if constexpr (kIsInt8) {
        fp16_trunk(square, tile) = pack_fp16(pair.x, pair.y);
        pair.x *= terms.of_tile[tile][0].stored_scale * (1 / kLargestInt8Input);
        pair.y *= terms.of_tile[tile][1].stored_scale * (1 / kLargestInt8Input);
      }
      const float factor = factors[2 * run + index];
      store_inputs(square, normed_start(kChannels, kFormat), trunk_channel(tile),
                   pack_inputs(pair.x * factor, pair.y * factor));
    });
    __syncthreads();
  }

  // In FP16 the sums of a branch's last layer start from the skip path.
  __device__ __forceinline__ void start_from_skip(Sums<kTiles>& sums) {
    if constexpr (!kIsInt8) {
      RmsNorm::Factors factors;
      norm_.get(factors);
      Trunk skip;
      for_each_pair<kTiles>([&](int run, int tile, int index) {
        const float2 normed = unpack_fp16(fp16_trunk(square_to_read(run, index), tile));
        skip[run][tile].squares[index] = {normed.x * factors[2 * run + index], normed.y * factors[2 * run + index]};
        if (index == 1) sums.at[run][tile].set(skip[run][tile]);
      });
    }
  }

  __device__ __forceinline__ Inputs attend(WeightStream& stream, int block, Sums<kTiles>& sums) {
    const int heads = shape_.attention_heads;
#pragma unroll 1
    for (int head = first_head(warp_, block); head < heads; head += mma::kWarps)
      run_head(stream, head, block * heads + head);
    terms_ += 3 * kHeadChannels * heads;
    start_from_skip(sums);
    return {scratch_start(kChannels, kFormat), projection_inputs(heads, kFormat)};
  }

  __device__ __forceinline__ void run_head(WeightStream& stream, int number, int number_in_network) {
    using OneHead = Head<mma::fp16_arithmetic_of(kArithmetic)>;
    OneHead head;
    const ChannelTerms* const first_terms = terms_ + 3 * kHeadChannels * number;
    const uint4* const rotations =
        reinterpret_cast<const uint4*>(weights_.layers + offsets_.rotations) + number_in_network * kRuns * kWarpThreads;

    const auto queries_and_keys = times_normed_trunk<2 * kHeadTiles>(stream);
    const Terms<2 * kHeadTiles> terms(first_terms);
#pragma unroll
    for (int run = 0; run < kRuns; ++run) {
      const uint4 both = __ldg(rotations + run * kWarpThreads + lane_index());
#pragma unroll
      for (int tile = 0; tile < kHeadTiles; ++tile) {
        const uint2 rotation = tile == 0 ? uint2{both.x, both.y} : uint2{both.z, both.w};
        head.set_queries(run, tile, terms.in_fp16(queries_and_keys, run, tile), rotation);
        head.set_keys(run, tile, terms.in_fp16(queries_and_keys, run, kHeadTiles + tile), rotation);
      }
    }

    const Terms<kHeadTiles> value_terms(first_terms + 2 * kHeadChannels);
    const auto values = times_normed_trunk<kHeadTiles>(stream);
#pragma unroll
    for (int index = 0; index < kRuns * kHeadTiles; ++index)
      head.set_values(index / kHeadTiles, index % kHeadTiles,
                      value_terms.in_fp16(values, index / kHeadTiles, index % kHeadTiles));

    // In pairs, one tile's products overlap with the other's softmax.
    constexpr int kUnrolled = kArithmetic == mma::Arithmetic::kCudaCores ? 1 : 2;
#pragma unroll kUnrolled
    for (int first = 0; first < kSquares; first += OneHead::kQueryRows) {
      const auto result = head.attend();
#pragma unroll
      for (int index = 0; index < 2 * kHeadTiles; ++index) {
        const int square = first + index / kHeadTiles * 8 + lane_index() / 4;
        if (square >= kSquares) continue;
        const int channel = number * kHeadChannels + index % kHeadTiles * mma::kTileChannels + lane_index() % 4 * 4;
        const float4 four = result.queries[index / kHeadTiles][index % kHeadTiles];
        store_inputs(square, scratch_start(kChannels, kFormat), channel, pack_inputs(four.x, four.y));
        store_inputs(square, scratch_start(kChannels, kFormat), channel + 2, pack_inputs(four.z, four.w));
      }
    }
  }

  __device__ __forceinline__ Inputs feed_forward(WeightStream& stream, Sums<kTiles>& sums) {
    const int channels = shape_.hidden_slices * kHiddenSlice;
    const int first_byte = scratch_end(kChannels) - channels * kBytes;
    std::uint32_t hidden[kRuns][kShareTiles][2] = {};
    const auto store_hidden = [&](int slice) {
      for_each_pair<kShareTiles>([&](int run, int tile, int index) {
        const int channel = slice * kHiddenSlice + mma::channel_of_tile(warp_ * kShareTiles + tile);
        if (mma::is_square(run, index))
          store_inputs(mma::square_of_run(run) + index, first_byte, channel, hidden[run][tile][index]);
      });
    };
#pragma unroll 1
    for (int slice = shape_.hidden_slices - 1;; --slice) {
      const auto both = times_normed_trunk<2 * kShareTiles>(stream);
      const Terms<2 * kShareTiles> terms(terms_ + 2 * kShareChannels * warp_);
      terms_ += 2 * kHiddenSlice;
      for_each_pair<kShareTiles>([&](int run, int tile, int index) {
        const float2 gate = terms.results(both, run, tile).squares[index];
        const float2 up = terms.results(both, run, kShareTiles + tile).squares[index];
        hidden[run][tile][index] = pack_inputs(swish(gate.x) * up.x, swish(gate.y) * up.y);
      });
      if (slice == 0) break;
      store_hidden(slice);
    }
    start_from_skip(sums);
    __syncthreads();
    store_hidden(0);
    return {first_byte, channels};
  }

  __device__ __forceinline__ void end_branch(WeightStream& stream, Inputs inputs, Sums<kTiles>& sums, Trunk& trunk) {
    constexpr int kSteps = 2;
    __syncthreads();
    start(stream, inputs.first_byte, sums);
#pragma unroll 1
    for (int byte = kFirstSteps * mma::kStepBytes; byte < inputs.channels * kBytes; byte += kSteps * mma::kStepBytes)
      multiply<kSteps>(stream, inputs.first_byte + byte, sums);

    const Terms<kTiles> terms(terms_ + warp_ * kTiles * mma::kTileChannels);
    trunk_terms_ = terms_;
    terms_ += kChannels;
    for_each_pair<kTiles>([&](int run, int tile, int index) {
      float2& pair = trunk[run][tile].squares[index] = terms.results(sums, run, tile).squares[index];
      if constexpr (kIsInt8) {
        const float2 skip = unpack_fp16(fp16_trunk(square_to_read(run, index), tile));
        pair = {pair.x + skip.x, pair.y + skip.y};
      }
    });
  }

  __device__ __forceinline__ void store_for_heads(const Trunk& trunk) {
    __syncthreads();
    for_each_pair<kTiles>([&](int run, int tile, int index) {
      if (!mma::is_square(run, index)) return;
      const ChannelTerms* const terms = weights_.terms + final_norm_terms(kChannels) + trunk_channel(tile);
      const auto normed = [](float value, const ChannelTerms& norm) {
        return swish(value * __ldg(&norm.scale) + __ldg(&norm.bias));
      };
      const float2 pair = trunk[run][tile].squares[index];
      fp16_trunk(mma::square_of_run(run) + index, tile) = pack_fp16(normed(pair.x, terms[0]), normed(pair.y, terms[1]));
    });
    __syncthreads();
  }

  Memory& memory_;
  const Weights& weights_;
  const Shape& shape_;
  Offsets offsets_;
  int warp_;
  // Of the next layer, and of the one that last added to the trunk.
  const ChannelTerms* terms_;
  const ChannelTerms* trunk_terms_;
  RmsNorm norm_;
};

}  // namespace tokin::nn::tower::attention
