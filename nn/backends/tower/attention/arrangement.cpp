#include "nn/backends/tower/attention/arrangement.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "nn/backends/tower/attention/layout.h"
#include "nn/backends/tower/mma/arrangement.h"

namespace tokin::nn::tower::attention {
namespace {

static_assert(kHeadChannels == Attention::kHeadChannels);

// Some outputs of a layer, as rows of one of a warp's products.
struct Rows {
  const Layer& layer;
  int first;
  int count;
  // Makes the channels that are rotated together neighbours, which one lane holds.
  bool pairs_up = false;
  // In INT8, the layer that reads the results, if their terms are to give shares of its range.
  const Layer* reader = nullptr;

  int output(int row) const { return first + (pairs_up ? row / 2 + row % 2 * Attention::kPairs : row); }
};

void check_largest_sum(std::span<const float> weights) {
  std::array<float, 2> by_sign{};
  for (const float weight : weights) by_sign[weight < 0 ? 0 : 1] += std::abs(weight) * kLargestInt8Input;
  if (std::ranges::max(by_sign) >= kLargestInt8Sum) throw Error("a layer's sums could overflow in INT8");
}

class StreamWriter {
 public:
  explicit StreamWriter(PackedNetwork& packed) : packed_(packed), shape_(packed.shape), channels_(shape_.channels) {}

  void add_attention(const AttentionBlock& block, int number) {
    const auto padded = [&](const Layer& layer) { return layer.widened(layer.outputs, channels_); };
    const Layer queries = padded(block.attention->queries);
    const Layer keys = padded(block.attention->keys);
    const Layer values = padded(block.attention->values);
    note_reader(queries);
    for (int head = 0; head < shape_.attention_heads; ++head) {
      int warp = 0;
      while (first_head(warp, number) != head % mma::kWarps) ++warp;
      const int first = head * kHeadChannels;
      add_product(warp, {{queries, first, kHeadChannels, true}, {keys, first, kHeadChannels, true}});
      add_product(warp, {{values, first, kHeadChannels, false, block.projection}});
    }
    add_branch_end(block.projection->widened(channels_, projection_inputs(shape_.attention_heads, shape_.format)));
  }

  void add_feed_forward(const AttentionBlock& block) {
    const int hidden = shape_.hidden_slices * kHiddenSlice;
    const Layer gate = block.swiglu->gate.widened(hidden, channels_);
    const Layer up = block.swiglu->up.widened(hidden, channels_);
    const Layer down = block.down->widened(channels_, hidden);
    note_reader(gate);
    for (int slice = shape_.hidden_slices - 1; slice >= 0; --slice) {
      for (int warp = 0; warp < mma::kWarps; ++warp) {
        const int first = slice * kHiddenSlice + warp * kShareChannels;
        add_product(warp, {{gate, first, kShareChannels}, {up, first, kShareChannels, false, &down}});
      }
    }
    add_branch_end(down);
  }

  const std::array<Bytes, mma::kWarps>& streams() const { return streams_; }

 private:
  void add_product(int warp, std::initializer_list<Rows> parts) {
    Layer product = Layer::zeros(0, 1, parts.begin()->layer.inputs);
    for (const Rows& rows : parts) {
      for (int row = 0; row < rows.count; ++row, ++product.outputs) {
        const int output = rows.output(row);
        const float* const weights = &rows.layer.weights[rows.layer.index(output, 0, 0)];
        product.weights.insert(product.weights.end(), weights, weights + product.inputs);
        ChannelTerms& terms = packed_.terms.emplace_back(terms_of(rows.layer, output));
        if (shape_.format != Format::kInt8) continue;
        check_largest_sum({weights, weights + product.inputs});
        const float share =
            rows.reader == nullptr ? 1 : rows.reader->quantization->input_scales[output] / kLargestInt8Input;
        terms.scale *= share;
        terms.bias = std::fma(-kInt8SumStart, terms.scale, terms.bias * share);
      }
    }
    mma::append_tap(streams_[warp], product, shape_.format, 0, 0, product.inputs);
  }

  void add_branch_end(const Layer& layer) {
    trunk_terms_ = packed_.terms.size();
    const int share = channels_ / mma::kWarps;
    for (int warp = 0; warp < mma::kWarps; ++warp) add_product(warp, {{layer, warp * share, share}});
  }

  void note_reader(const Layer& layer) { store_for(layer, std::span(packed_.terms).subspan(trunk_terms_, channels_)); }

  PackedNetwork& packed_;
  const Shape& shape_;
  int channels_;
  std::array<Bytes, mma::kWarps> streams_;
  // Where those of the layer that last wrote the trunk start.
  std::size_t trunk_terms_ = 0;
};

void append_rotations(Bytes& bytes, const Attention& attention) {
  constexpr int kTilePairs = mma::kTileChannels / 2;
  for (int head = 0; head < attention.heads(); ++head) {
    for (int index = 0; index < mma::kRuns * kFragmentBytes / 2; ++index) {
      const int lane = index / 8 % kWarpThreads;
      const int square = index / 8 / kWarpThreads * mma::kRunSquares + lane % 4 * 2 + index % 2;
      const float angle = attention.angle(square, head, index / 4 % 2 * kTilePairs + lane / 4);
      append_weight(bytes, index / 2 % 2 == 0 ? std::cos(angle) : std::sin(angle), Format::kFp16);
    }
  }
}

}  // namespace

Bytes arrange(const Tower& tower, PackedNetwork& packed) {
  const int channels = packed.shape.channels;
  const Offsets offsets(packed.shape);
  Bytes bytes = mma::arrange(packed);
  bytes.resize(offsets.square_bias);
  const SquareBias square_bias = tower.square_bias->widened(channels);
  for (std::size_t index = 0; index < square_bias.bias.size(); ++index)
    append_weight(bytes, square_bias.bias[index] + packed.terms[index % channels].bias, Format::kFp16);

  for (std::size_t channel = 0; channel < tower.final_norm->scale.size(); ++channel)
    packed.terms.push_back({.scale = tower.final_norm->scale[channel], .bias = tower.final_norm->shift[channel]});
  packed.terms.resize(first_block_terms(channels));

  StreamWriter writer(packed);
  for (int number = 0; number < packed.shape.blocks; ++number) {
    const AttentionBlock& block = tower.attention_blocks[number];
    append_rotations(bytes, *block.attention);
    writer.add_attention(block, number);
    writer.add_feed_forward(block);
  }
  for (const Bytes& stream : writer.streams()) {
    bytes.insert(bytes.end(), stream.begin(), stream.end());
    bytes.resize(bytes.size() - stream.size() + offsets.stream_bytes);
  }
  return bytes;
}

}  // namespace tokin::nn::tower::attention
