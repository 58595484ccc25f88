#pragma once

#include "nn/backends/tower/mma/layout.h"

// The geometry of the portable kernel for attention networks, for the host that arranges the weights and the kernel
// that reads them. docs/tower.md has the picture.
namespace tokin::nn::tower::attention {

// Narrower trunks are padded: each width takes long to compile, and smaller networks are too weak to be worth it.
constexpr int kFewestChannels = 192;

// One warp computes a whole head.
constexpr int kHeadChannels = 32;
constexpr int kHeadTiles = kHeadChannels / mma::kTileChannels;
// A warp takes every kWarps-th head from this one. Where some get more than others, that changes from block to block.
constexpr int first_head(int warp, int block) { return (warp + 2 * block) % mma::kWarps; }

// The feed-forward layer is computed a slice at a time, from the last to the first. Each warp has a share of it.
constexpr int kShareTiles = 2;
constexpr int kShareChannels = kShareTiles * mma::kTileChannels;
constexpr int kHiddenSlice = mma::kWarps * kShareChannels;

// In shared memory a square is a row, whose last 16 bytes hold each warp's sum of squares for the RMS norm. Before
// them:
//   FP16:  normed trunk | scratch
//   INT8:  trunk in FP16 | normed trunk | scratch
// The scratch has as many channels as the trunk. The heads' results lie at its start, and the feed-forward layer ends
// at its end. That layer's first slice is stored when nothing reads the normed trunk any more, and may overlap it.
constexpr int scratch_end(int channels) { return 4 * channels; }
constexpr int scratch_start(int channels, Format format) { return scratch_end(channels) - channels * bytes_of(format); }
constexpr int normed_start(int channels, Format format) {
  return scratch_end(channels) - 2 * channels * bytes_of(format);
}
constexpr int row_bytes(int channels) { return scratch_end(channels) + 16; }
constexpr int most_hidden_channels(int channels) { return (channels / kHiddenSlice + 1) * kHiddenSlice; }

// Of BlockMemory.
constexpr int shared_bytes(int channels) {
  return mma::border_bytes(channels) + kSquares * row_bytes(channels) + mma::kStemInputBytes;
}

// Products take their steps in pairs.
constexpr int projection_inputs(int heads, Format format) {
  const int pair = 2 * mma::kStepBytes / bytes_of(format);
  return (heads * kHeadChannels + pair - 1) / pair * pair;
}

// INT8 sums start from the bits of this float. Within half of its range on either side, adding to its bits adds as
// much to its value, so a sum needs no conversion. The terms take the start out again.
constexpr float kInt8SumStart = 3 << 22;
constexpr float kLargestInt8Sum = 1 << 22;

// A fragment is a warp's operand of one product, 16 bytes for each lane. A warp has this many loaded ahead.
constexpr int kFragmentBytes = 16 * kWarpThreads;
constexpr int kFragmentsAhead = 4;

// Where each part of Weights::layers starts, in bytes.
struct Offsets {
  int heads;
  // FP16, [square][channel].
  int square_bias;
  // A fragment for each [block][head][run]. A lane has, for each tile, its two squares' cosines and then their sines.
  int rotations;
  // Each warp has its own stream of fragments, in the order in which it multiplies.
  int streams;
  int stream_bytes;

  constexpr explicit Offsets(const Shape& shape)
      : heads(mma::kStemSteps * shape.channels * mma::kStepBytes),
        square_bias(heads + shape.channels * (2 * kSliceChannels + mma::kMostStepsAhead * mma::kStepBytes)),
        rotations(square_bias + 2 * kSquares * shape.channels),
        streams(rotations + shape.blocks * shape.attention_heads * mma::kRuns * kFragmentBytes),
        stream_bytes(shape.blocks * most_weights_of_warp(shape) * bytes_of(shape.format) +
                     kFragmentsAhead * kFragmentBytes) {}

 private:
  // In one block.
  static constexpr int most_weights_of_warp(const Shape& shape) {
    const int own_heads = (shape.attention_heads + mma::kWarps - 1) / mma::kWarps;
    return shape.channels * (3 * kHeadChannels * own_heads + 3 * kShareChannels * shape.hidden_slices +
                             projection_inputs(shape.attention_heads, shape.format) / mma::kWarps);
  }
};

// Weights::terms has the stem's, the heads' and the last norm's, and then these for each block: for each head its
// queries', keys' and values'; the projection's; for each share of the feed-forward layer its gates' and factors'; and
// those of the layer after it.
constexpr int final_norm_terms(int channels) { return channels + kSliceChannels; }
constexpr int first_block_terms(int channels) { return final_norm_terms(channels) + channels; }

}  // namespace tokin::nn::tower::attention
