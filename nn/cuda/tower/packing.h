#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "nn/cuda/tower/shape.h"

// Arranges a network in the order in which the kernel reads it. Needs no CUDA.
namespace tokin::nn::cuda::tower {

struct PackedNetwork {
  Shape shape;
  // For each slice of outputs, the tiles by [layer][slice of inputs][kernel row][step][kernel column].
  std::vector<std::uint8_t> streams;
  // [layer][channel], for the stem, the blocks' layers and the heads.
  std::vector<ChannelTerms> terms;
  std::vector<float> policy_bias;
  // FP16, [tile of units][tile of inputs][lane][8].
  std::vector<std::uint8_t> dense_weights;
  std::vector<DenseUnit> dense_units;
};

// What the network has that the kernel lacks; empty if it fits.
std::string misfit(const Network& network);

// The network must fit.
PackedNetwork pack(const Network& network, Format format);

}  // namespace tokin::nn::cuda::tower
