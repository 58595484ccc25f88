#pragma once

#include <map>

#include "nn/backends/cudnn/cudnn_graph.h"

namespace tokin::nn::cudnn {

// No engine for this number of boards gives the same bits as the one for the first.
struct NoMatchingEngine : std::exception {};

// Runs convolutions, each shape with the engine that timing has shown to be fastest. Engines add up in different
// orders, so those for other numbers of boards must reproduce the bits of the first that was chosen. Not thread-safe.
class Convolutions {
 public:
  // A prime, so that the same board meets different places in an engine's tiles.
  static constexpr int kProbeBoards = 13;

  explicit Convolutions(const Device& device);

  // The first call with a shape times engines on the given tensors, so it must not be made while the stream is
  // captured. Its input must be the same kProbeBoards boards over and over, whatever their number.
  void run(void* stream, const ConvolutionShape& shape, const ConvolutionTensors& tensors, std::size_t workspace_bytes);

 private:
  struct Algorithm {
    ConvolutionPlan plan;
    // Otherwise a kernel of ours adds bias and skip and activates.
    bool fused;
  };

  // The output for the first kProbeBoards boards, and whether the last boards got the same.
  struct Probe {
    std::vector<std::byte> bytes;
    bool is_uniform;
  };

  Probe probe(void* stream, const ConvolutionShape& shape, const void* out) const;
  Algorithm choose(void* stream, const ConvolutionShape& shape, const ConvolutionTensors& tensors,
                   std::size_t workspace_bytes);
  cudnnStatus_t enqueue(void* stream, const Algorithm& algorithm, const ConvolutionShape& shape,
                        const ConvolutionTensors& tensors);
  float microseconds(void* stream, const std::function<void()>& enqueue_once) const;

  const Device& device_;
  Owned<cudnnHandle_t, &Libraries::cudnnDestroy> cudnn_;
  std::map<ConvolutionShape, Algorithm> algorithms_;
  // By shape, with 0 boards.
  std::map<ConvolutionShape, std::vector<std::byte>> references_;
};

}  // namespace tokin::nn::cudnn
