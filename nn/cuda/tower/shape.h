#pragma once

#include "nn/cuda/tower/layout.h"
#include "nn/network.h"

namespace tokin::nn::cuda::tower {

// All of a network but its arrays.
struct Shape {
  // Of the residual blocks. The stem and the heads are always FP16.
  Format format;
  int slices;
  int blocks;
  Activation activation;

  int input_slices;
  // Whether the stem's later slices, which hold only flags, have weights in the kernel's upper and lower rows.
  bool flags_need_all_rows;
  // Of each slice's stream of weights. The first slice's goes on with the heads' tiles.
  int trunk_tiles;
  int head_tiles;

  int value_channels;
  Activation value_activation;
  int dense_input_tiles;
  int dense_unit_tiles;
  Activation dense_activation;
  float value_bias;

  constexpr int stream_tiles() const { return trunk_tiles + head_tiles; }
  constexpr int party_features() const { return dense_input_tiles * kDenseTile * kPartyBoards; }
};

}  // namespace tokin::nn::cuda::tower
