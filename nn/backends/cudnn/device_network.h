#pragma once

#include <functional>
#include <vector>

#include "nn/backends/cudnn/convolutions.h"
#include "nn/network.h"

namespace tokin::nn::cudnn {

// A network's weights on a device, and its forward pass. Not thread-safe.
class DeviceNetwork {
 public:
  // The memory of one pass. Passes on one stream can share it.
  struct Workspace {
    std::vector<cuda::Resource> tensors;
    cuda::Resource cudnn;
    std::size_t cudnn_bytes;
    cuda::Resource cublas;
  };

  DeviceNetwork(const Network& network, const Device& device);
  DeviceNetwork(const DeviceNetwork&) = delete;
  DeviceNetwork& operator=(const DeviceNetwork&) = delete;

  Workspace make_workspace(int boards) const;
  // The first pass with a number of boards chooses algorithms; later ones can be captured in a graph.
  void enqueue(void* stream, int boards, const Slot* slots, const Workspace& workspace);

 private:
  // One of the workspace's tensors.
  struct Tensor {
    int index;
    Dimensions dimensions;
  };
  struct Pass {
    const Device& device;
    void* stream;
    int boards;
    const Slot* slots;
    const Workspace& workspace;

    template <class Step>
    void launch(const Step& step) const {
      device.launch(stream, boards, step);
    }
    void* operator[](const Tensor& tensor) const { return workspace.tensors[tensor.index].get(); }
    void* operator[](const std::optional<Tensor>& tensor) const { return tensor ? (*this)[*tensor] : nullptr; }
  };
  // What remains to be done to an operation's result: activation(result + skip).
  struct Ending {
    std::optional<Tensor> skip;
    Activation activation;
  };

  // Each of these appends steps, and returns the tensor that they leave their result in. Their input stays as it is.
  // A block's last operation also ends the block, if it has no activation of its own.
  Tensor plan_chain(std::span<const Operation> operations, Tensor in, const std::optional<Ending>& block_ending = {});
  Tensor plan(const Layer& layer, Tensor in, const Ending& ending);
  Tensor plan(const Norm& norm, Tensor in, const Ending& ending);
  Tensor plan(const RmsNorm& norm, Tensor in, const Ending& ending);
  Tensor plan(const SquareBias& bias, Tensor in, const Ending& ending);
  Tensor plan(const SqueezeExcitation& both, Tensor in, const Ending& ending);
  Tensor plan(const Attention& all, Tensor in, const Ending& ending);
  Tensor plan(const SwiGlu& both, Tensor in, const Ending& ending);
  Tensor plan(const Residual& block, Tensor in, const Ending& ending);
  template <class Kind>
  Tensor plan(const Kind& /*other*/, Tensor /*in*/, const Ending& /*ending*/) {
    throw Error("the cuDNN back end has no {}", Kind::kName);
  }
  // In place, with a bias by channel if there is one.
  Tensor plan_ending(Tensor tensor, const Ending& ending, std::vector<float> bias = {});
  void plan_answers(const Heads& heads, Tensor trunk);

  Tensor take_tensor(Dimensions dimensions);
  void give_back(Tensor tensor) { free_tensors_.push_back(tensor.index); }

  const void* store(std::span<const float> values);
  const float* store_floats(std::span<const float> values);
  SmallLayer store_small(const Layer& layer);

  const Device& device_;
  Convolutions convolutions_;
  Owned<cublasHandle_t, &Libraries::cublasDestroy> cublas_;
  std::vector<cuda::Resource> storage_;
  std::vector<std::function<void(const Pass&)>> steps_;
  // For each tensor, the most numbers of one board that it holds.
  std::vector<int> tensor_sizes_;
  std::vector<int> free_tensors_;
};

}  // namespace tokin::nn::cudnn
