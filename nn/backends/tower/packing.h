#pragma once

#include <cstdint>
#include <vector>

#include "nn/backends/tower/shape.h"
#include "nn/network.h"

// Brings a network into the form that both kernels compute. Needs no GPU.
namespace tokin::nn::tower {

using Bytes = std::vector<std::uint8_t>;

struct PackedNetwork {
  Shape shape;
  // The stem, the blocks' layers and the heads, all 3x3 and padded to whole slices. Only their weights count, which are
  // rounded if the format has 8 bits. Each kernel has its own order for them.
  std::vector<Layer> convolutions;
  // [convolution][channel]
  std::vector<ChannelTerms> terms;
  std::vector<float> policy_bias;
  // FP16, [run of unit tiles][tile of inputs][tile of units][lane][8].
  Bytes dense_weights;
  std::vector<DenseUnit> dense_units;
};

// The network has no Feature, and no more channels than shape.h allows.
PackedNetwork pack(const Network& network, Format format);

void append_weight(Bytes& bytes, float weight, Format format);

}  // namespace tokin::nn::tower
