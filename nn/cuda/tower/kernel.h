#pragma once

#include <cuda_runtime_api.h>

#include "nn/cuda/tower/shape.h"

// The whole network as one kernel for compute capability 9.0, with a thread block for each board.
namespace tokin::nn::cuda::tower {

// A PackedNetwork in device memory.
struct Weights {
  Shape shape;
  const std::uint8_t* streams;
  const ChannelTerms* terms;
  const float* policy_bias;
  const void* dense_weights;
  const DenseUnit* dense_units;
};

// What one launch works on. Launches that overlap must share none of it.
struct Pass {
  int boards;
  // In pinned host memory.
  const Request* requests;
  Response* responses;
  // For each party, Shape::party_features() 16-bit floats and one count. Both start as zeros.
  void* features;
  int* finished_boards;
};

// Once on each device, before any launch.
[[nodiscard]] cudaError_t prepare(const Shape& shape);
[[nodiscard]] cudaError_t launch(cudaStream_t stream, const Weights& weights, const Pass& pass);

}  // namespace tokin::nn::cuda::tower
