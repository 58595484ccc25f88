#pragma once

#include <vector>

#include "nn/network.h"

// Finds the parts of the two families of network that the tower kernels run.
namespace tokin::nn::tower {

struct AttentionBlock {
  const Attention* attention;
  const Layer* projection;
  const SwiGlu* swiglu;
  const Layer* down;
};

// Points into the network. What its family lacks is empty.
struct Tower {
  const Layer* stem;
  // The one that the stem ends with.
  Activation activation;

  // Of a ResNet, two for each block.
  std::vector<const Layer*> convolutions;

  const SquareBias* square_bias;
  std::vector<AttentionBlock> attention_blocks;
  float rms_epsilon;
  const Norm* final_norm;

  const Layer* policy;
  const SquareBias* policy_bias;
  const Layer* value_features;
  const Layer* value_hidden;
  const Layer* value_output;

  bool has_attention() const { return !attention_blocks.empty(); }
  // The trunk's, as the kernel has them.
  int padded_channels() const;
};

// Throws Error, with the reason, unless the network belongs to either family and fits the kernels' limits.
Tower recognise(const Network& network);

}  // namespace tokin::nn::tower
