#pragma once

#include "nn/backends/tower/shape.h"

// The two arguments of a tower kernel, which runs the whole network with a thread block for each board.
namespace tokin::nn::tower {

// In device memory.
struct Weights {
  Shape shape;
  // In the order in which the kernel reads them.
  const std::uint8_t* layers;
  // As in PackedNetwork.
  const ChannelTerms* terms;
  const float* policy_bias;
  const std::uint8_t* dense_weights;
  const DenseUnit* dense_units;
};

// What one launch works on. Launches that overlap must share none of it.
struct Pass {
  int boards;
  // In pinned host memory.
  const Request* requests;
  Response* responses;
  // For each kDenseBoards boards, Shape::dense_inputs() 16-bit floats and one count. Both start as zeros.
  std::uint16_t* dense_inputs;
  int* finished_boards;
};

}  // namespace tokin::nn::tower
