#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nn/backends/tower/recognition.h"
#include "nn/backends/tower/shape.h"

// Brings a network into the form that the kernels compute. Needs no GPU.
namespace tokin::nn::tower {

using Bytes = std::vector<std::uint8_t>;

struct PackedNetwork {
  Shape shape;
  // The stem, a ResNet's layers and the heads, all 3x3 and padded to a width that the kernels have. Only their weights
  // count, which are rounded if the format has 8 bits. Each kernel has its own order for them.
  std::vector<Layer> convolutions;
  // [convolution][channel]
  std::vector<ChannelTerms> terms;
  // By label.
  std::vector<float> policy_bias;
  // FP16, [group of unit tiles][tile of inputs][tile of units][lane][8].
  Bytes dense_weights;
  std::vector<DenseUnit> dense_units;
};

// For 8 bits, the network is already quantized to that format.
PackedNetwork pack(const Tower& tower, Format format);

ChannelTerms terms_of(const Layer& layer, int output);
// Makes the terms store their channels as the layer reads them.
void store_for(const Layer& reader, std::span<ChannelTerms> terms);

void append_weight(Bytes& bytes, float weight, Format format);

}  // namespace tokin::nn::tower
