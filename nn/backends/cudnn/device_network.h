#pragma once

#include <vector>

#include "nn/backends/cudnn/convolutions.h"
#include "nn/backends/cudnn/kernels.h"
#include "nn/network.h"

namespace tokin::nn::cudnn {

// A network's weights on the current device, and its forward pass. Not thread-safe.
class DeviceNetwork {
 public:
  // The memory of one pass. Passes on one stream can share it.
  struct Workspace {
    DeviceMemory trunk;
    DeviceMemory branch;
    DeviceMemory spare;
    DeviceMemory value_features;
    DeviceMemory value_hidden;
    DeviceMemory cudnn;
    std::size_t cudnn_bytes;
    DeviceMemory cublas;
  };

  DeviceNetwork(const Network& network, Precision precision);

  Workspace make_workspace(int boards) const;
  // The first pass with a number of boards chooses algorithms; later ones can be captured in a graph.
  void enqueue(cudaStream_t stream, int boards, const Request* requests, Response* responses,
               const Workspace& workspace);

 private:
  // Weights and bias as the tensors' type.
  struct DeviceLayer {
    int outputs;
    int inputs;
    const void* weights;
    const void* bias;
    Activation activation;
  };
  using DeviceOperation = std::variant<DeviceLayer, ChannelStep, ExcitationStep>;
  struct DeviceBlock {
    std::vector<DeviceOperation> branch;
    Activation activation;
  };

  const void* store(std::span<const float> values);
  const float* store_floats(std::span<const float> values);
  DeviceLayer store(const Layer& layer);
  SmallLayer store_small(const Layer& layer);
  ChannelStep store(const Norm& norm);
  ExcitationStep store(const SqueezeExcitation& both);

  void enqueue_heads(const Launch& launch, const void* trunk, void* heads, const Request* requests, Response* responses,
                     const Workspace& workspace);
  void multiply(const DeviceLayer& layer, int width, const void* in, int rows, int rows_at_once, void* out);

  Precision precision_;
  Convolutions convolutions_;
  Cublas cublas_;
  cublasComputeType_t compute_type_;
  std::vector<DeviceMemory> storage_;

  DeviceLayer stem_{};
  std::vector<DeviceBlock> blocks_;
  std::optional<ChannelStep> final_norm_;
  // The 1x1 convolutions of both heads as one matrix.
  DeviceLayer heads_{};
  HeadStep head_step_{};
  DeviceLayer value_hidden_{};
  ValueStep value_step_{};
};

}  // namespace tokin::nn::cudnn
