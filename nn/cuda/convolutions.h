#pragma once

#include <map>

#include "nn/cuda/cudnn_graph.h"

namespace tokin::nn::cuda {

// Runs convolutions, each shape with the engine that timing has shown to be fastest. Not thread-safe.
class Convolutions {
 public:
  explicit Convolutions(Precision precision);

  // The first call with a shape times engines on the given tensors, so it must not be made while the stream is
  // captured.
  void run(cudaStream_t stream, const ConvolutionShape& shape, const ConvolutionTensors& tensors,
           std::size_t workspace_bytes);

 private:
  struct Choice {
    ConvolutionPlan plan;
    // Otherwise a kernel of ours adds bias and skip and activates.
    bool fused;
  };

  Choice choose(cudaStream_t stream, const ConvolutionShape& shape, const ConvolutionTensors& tensors,
                std::size_t workspace_bytes);
  cudnnStatus_t enqueue(cudaStream_t stream, const Choice& choice, const ConvolutionShape& shape,
                        const ConvolutionTensors& tensors);
  float microseconds(cudaStream_t stream, const std::function<void()>& enqueue_once);

  Precision precision_;
  Cudnn cudnn_;
  std::map<ConvolutionShape, Choice> choices_;
};

}  // namespace tokin::nn::cuda
