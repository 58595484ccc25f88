#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "nn/backends/cudnn/device.h"
#include "nn/network.h"

// A 3x3 convolution in cuDNN's graph API: the graph, the engines that can run it, and their plans.
namespace tokin::nn::cudnn {

using Descriptor = std::shared_ptr<std::remove_pointer_t<cudnnBackendDescriptor_t>>;

// out = activation(convolution(in) + skip + bias).
struct ConvolutionShape {
  int boards;
  int inputs;
  int outputs;
  bool has_skip;
  Activation activation;

  auto operator<=>(const ConvolutionShape&) const = default;
};

struct ConvolutionTensors {
  const void* in;
  const void* weights;
  const void* bias;
  const void* skip;
  void* out;
  void* workspace;
};

struct Engine {
  Descriptor config;
  std::int64_t index;
  bool uses_tensor_cores;
  bool compiles_at_run_time;
  // Deterministic, with 32-bit sums and no Fourier transform.
  bool is_accurate;
};

class ConvolutionGraph {
 public:
  // Unless `fused`, the graph is the bare convolution.
  ConvolutionGraph(cudnnHandle_t cudnn, const ConvolutionShape& shape, Precision precision, bool fused);

  // In the order in which cuDNN expects them to be fast.
  std::vector<Engine> engines(cudnnBackendHeurMode_t mode) const;

 private:
  std::vector<Descriptor> parts_;
  Descriptor graph_;
};

class ConvolutionPlan {
 public:
  // Empty if the engine turns out not to support the graph.
  static std::optional<ConvolutionPlan> build(cudnnHandle_t cudnn, const ConvolutionGraph& graph, const Engine& engine);

  std::size_t workspace_bytes() const;
  // On the handle's stream. Tensors that the graph lacks must be null.
  [[nodiscard]] cudnnStatus_t run(cudnnHandle_t cudnn, const ConvolutionTensors& tensors) const;

 private:
  ConvolutionPlan(ConvolutionGraph graph, Descriptor config, Descriptor plan)
      : graph_(std::move(graph)), config_(std::move(config)), plan_(std::move(plan)) {}

  ConvolutionGraph graph_;
  Descriptor config_;
  Descriptor plan_;
};

}  // namespace tokin::nn::cudnn
