#include "nn/backends/cudnn/device_network.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace tokin::nn::cudnn {
namespace {

// Suits the Tensor Cores' tiles.
constexpr int kChannelMultiple = 32;
constexpr std::size_t kLibraryWorkspaceBytes = 16 << 20;
// Products always get this many boards at a time: cuBLAS splits its sums differently for each row count.
constexpr int kBoardsOfVectors = 256;
constexpr int kBoardsOfSquares = 128;

// Layers of the same input as one, without activation.
Layer stacked(std::initializer_list<const Layer*> layers) {
  Layer all = Layer::zeros(0, 1, (*layers.begin())->inputs);
  for (const Layer* layer : layers) {
    all.outputs += layer->outputs;
    all.weights.insert(all.weights.end(), layer->weights.begin(), layer->weights.end());
    all.bias.insert(all.bias.end(), layer->bias.begin(), layer->bias.end());
  }
  return all;
}

// With its weights as [input][output].
Layer by_input(Layer layer) {
  const Eigen::MatrixXf transposed =
      Eigen::MatrixXf::Map(layer.weights.data(), layer.inputs, layer.outputs).transpose();
  std::ranges::copy(transposed.reshaped(), layer.weights.begin());
  return layer;
}

}  // namespace

DeviceNetwork::DeviceNetwork(const Network& network, const Device& device)
    : device_(device),
      convolutions_(device),
      cublas_(make_owned<cublasHandle_t, &Libraries::cublasDestroy>("cublasCreate", libraries().cublasCreate)) {
  TOKIN_LIBRARY(cublasSetMathMode, cublas_.get(), CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  const Network padded = network.padded(kChannelMultiple);
  const Tensor input = take_tensor({kSquares, padded.stem().inputs});
  steps_.emplace_back([=](const Pass& pass) {
    pass.launch(UnpackStep{pass.slots, input.dimensions.channels, pass[input]});
  });
  const Tensor stem = plan_chain(std::span(padded.trunk).first(1), input);
  give_back(input);
  plan_answers(padded.heads, plan_chain(std::span(padded.trunk).subspan(1), stem));
}

// The kernels that answer also do each head's last operation, in FP32.
void DeviceNetwork::plan_answers(const Heads& heads, Tensor trunk) {
  const Tensor policy = plan_chain(std::span(heads.policy).first(heads.policy.size() - 1), trunk);
  steps_.emplace_back([=, bias = store_floats(std::get<SquareBias>(heads.policy.back()).bias)](const Pass& pass) {
    pass.launch(PolicyStep{pass[policy], policy.dimensions.channels, bias, pass.slots});
  });
  const Tensor hidden = plan_chain(std::span(heads.value).first(heads.value.size() - 1), trunk);
  steps_.emplace_back([=, output = store_small(std::get<Layer>(heads.value.back()))](const Pass& pass) {
    pass.launch(ValueStep{pass[hidden], output, pass.slots});
  });
}

DeviceNetwork::Tensor DeviceNetwork::plan_chain(std::span<const Operation> operations, Tensor in,
                                                const std::optional<Ending>& block_ending) {
  Tensor result = in;
  for (const Operation& operation : operations) {
    const bool is_last = block_ending && &operation == &operations.back();
    const bool ends_block = is_last && activation_of(operation) == Activation::kNone;
    const Ending ending = ends_block ? *block_ending : Ending{{}, activation_of(operation)};
    const Tensor next = std::visit([&](const auto& kind) { return plan(kind, result, ending); }, operation);
    if (result.index != in.index) give_back(result);
    result = is_last && !ends_block ? plan_ending(next, *block_ending) : next;
  }
  return result;
}

DeviceNetwork::Tensor DeviceNetwork::plan_ending(Tensor tensor, const Ending& ending, std::vector<float> bias) {
  if (!ending.skip && ending.activation == Activation::kNone && std::ranges::count(bias, 0) == std::ssize(bias))
    return tensor;
  bias.resize(tensor.dimensions.channels);
  steps_.emplace_back([=, shift = store(bias)](const Pass& pass) {
    pass.launch(ChannelStep{pass.boards * tensor.dimensions.squares, tensor.dimensions.channels, pass[tensor], nullptr,
                            shift, pass[ending.skip], ending.activation, pass[tensor]});
  });
  return tensor;
}

DeviceNetwork::Tensor DeviceNetwork::plan(const Layer& layer, Tensor in, const Ending& ending) {
  const Tensor out = take_tensor(result_of(layer, in.dimensions));
  const void* const weights = store(layer.weights);
  if (layer.taps == 9) {
    steps_.emplace_back([=, this, bias = store(layer.bias)](const Pass& pass) {
      convolutions_.run(
          pass.stream,
          {pass.boards, in.dimensions.channels, out.dimensions.channels, ending.skip.has_value(), ending.activation},
          {pass[in], weights, bias, pass[ending.skip], pass[out], pass.workspace.cudnn.get()},
          pass.workspace.cudnn_bytes);
    });
    return out;
  }
  steps_.emplace_back([=, this, width = layer.taps * layer.inputs](const Pass& pass) {
    const cudaDataType type = device_.precision().half ? CUDA_R_16F : CUDA_R_32F;
    const float one = 1;
    const float zero = 0;
    const auto [squares, outputs] = out.dimensions;
    const int boards = squares == 1 ? kBoardsOfVectors : kBoardsOfSquares;
    for (int first = 0; first < pass.boards; first += boards) {
      const auto at = [&](const Tensor& tensor) {
        return static_cast<std::byte*>(pass[tensor]) + device_.precision().bytes() * first * tensor.dimensions.size();
      };
      // cuBLAS is column-major, so it sees each of our matrices transposed.
      TOKIN_LIBRARY(cublasGemmEx, cublas_.get(), CUBLAS_OP_T, CUBLAS_OP_N, outputs, boards * squares, width, &one,
                    weights, type, width, at(in), type, width, &zero, at(out), type, outputs, device_.compute_type(),
                    CUBLAS_GEMM_DEFAULT);
    }
  });
  return plan_ending(out, ending, layer.bias);
}

DeviceNetwork::Tensor DeviceNetwork::plan(const Norm& norm, Tensor in, const Ending& ending) {
  const Tensor out = take_tensor(in.dimensions);
  steps_.emplace_back([=, scale = store(norm.scale), shift = store(norm.shift)](const Pass& pass) {
    pass.launch(ChannelStep{pass.boards * in.dimensions.squares, in.dimensions.channels, pass[in], scale, shift,
                            pass[ending.skip], ending.activation, pass[out]});
  });
  return out;
}

DeviceNetwork::Tensor DeviceNetwork::plan(const RmsNorm& norm, Tensor in, const Ending& ending) {
  const Tensor out = take_tensor(in.dimensions);
  steps_.emplace_back([=](const Pass& pass) {
    pass.launch(RmsNormStep{pass[in], in.dimensions.channels, norm.channels, norm.epsilon, pass[out]});
  });
  return plan_ending(out, ending);
}

// To the kernel, the whole board is one square with many channels.
DeviceNetwork::Tensor DeviceNetwork::plan(const SquareBias& bias, Tensor in, const Ending& ending) {
  const Tensor out = take_tensor(in.dimensions);
  steps_.emplace_back([=, shift = store(bias.bias)](const Pass& pass) {
    pass.launch(ChannelStep{pass.boards, in.dimensions.size(), pass[in], nullptr, shift, pass[ending.skip],
                            ending.activation, pass[out]});
  });
  return out;
}

DeviceNetwork::Tensor DeviceNetwork::plan(const SqueezeExcitation& both, Tensor in, const Ending& ending) {
  const Tensor out = take_tensor(in.dimensions);
  steps_.emplace_back(
      [=, squeeze = store_small(both.squeeze), excite = store_small(by_input(both.excite))](const Pass& pass) {
        pass.launch(ExcitationStep{squeeze, excite, pass[in], pass[ending.skip], ending.activation, pass[out]});
      });
  return out;
}

DeviceNetwork::Tensor DeviceNetwork::plan(const Attention& all, Tensor in, const Ending& ending) {
  static_assert(Attention::kHeadChannels == kHeadChannels);
  std::vector<float> rotations;
  for (int head = 0; head < all.heads(); ++head) {
    for (int index = 0; index < kSquares * Attention::kPairs; ++index) {
      const float angle = all.angle(index / Attention::kPairs, head, index % Attention::kPairs);
      rotations.insert(rotations.end(), {std::cos(angle), std::sin(angle)});
    }
  }
  const Tensor products = plan(stacked({&all.queries, &all.keys, &all.values}), in, {});
  const Tensor out = take_tensor({kSquares, all.values.outputs});
  steps_.emplace_back([=, heads = all.heads(), stored = store_floats(rotations)](const Pass& pass) {
    pass.launch(AttentionStep{pass[products], heads, stored, pass[out]});
  });
  give_back(products);
  return plan_ending(out, ending);
}

DeviceNetwork::Tensor DeviceNetwork::plan(const SwiGlu& both, Tensor in, const Ending& ending) {
  const Tensor products = plan(stacked({&both.gate, &both.up}), in, {});
  const Tensor out = take_tensor({kSquares, both.up.outputs});
  steps_.emplace_back([=](const Pass& pass) {
    pass.launch(SwiGluStep{pass[products], out.dimensions.channels, pass[out]});
  });
  give_back(products);
  return plan_ending(out, ending);
}

DeviceNetwork::Tensor DeviceNetwork::plan(const Residual& block, Tensor in, const Ending& ending) {
  return plan_ending(plan_chain(block.branch, in, Ending{in, block.activation}), ending.skip ? ending : Ending{});
}

DeviceNetwork::Tensor DeviceNetwork::take_tensor(Dimensions dimensions) {
  if (free_tensors_.empty()) {
    free_tensors_.push_back(static_cast<int>(tensor_sizes_.size()));
    tensor_sizes_.push_back(0);
  }
  const int index = free_tensors_.back();
  free_tensors_.pop_back();
  tensor_sizes_[index] = std::max(tensor_sizes_[index], dimensions.size());
  return {index, dimensions};
}

const void* DeviceNetwork::store(std::span<const float> values) {
  return storage_.emplace_back(device_.upload(values)).get();
}

const float* DeviceNetwork::store_floats(std::span<const float> values) {
  return static_cast<const float*>(storage_.emplace_back(device_.context().upload(std::as_bytes(values))).get());
}

SmallLayer DeviceNetwork::store_small(const Layer& layer) {
  return {layer.outputs, layer.taps * layer.inputs, store_floats(layer.weights), store_floats(layer.bias),
          layer.activation};
}

DeviceNetwork::Workspace DeviceNetwork::make_workspace(int boards) const {
  // Products run on past the last board.
  const std::size_t rounded_boards = (boards + kBoardsOfVectors - 1) / kBoardsOfVectors * kBoardsOfVectors;
  const auto bytes_for = [&](int size) { return device_.precision().bytes() * rounded_boards * size; };
  // Engines without Tensor Cores keep copies of the tensors with channels first.
  const std::size_t cudnn_bytes =
      kLibraryWorkspaceBytes + (device_.precision().tensor_cores ? 0 : 6 * bytes_for(std::ranges::max(tensor_sizes_)));
  const cuda::Context& context = device_.context();
  Workspace workspace{
      .cudnn = context.zeros(cudnn_bytes), .cudnn_bytes = cudnn_bytes, .cublas = context.zeros(kLibraryWorkspaceBytes)};
  for (const int size : tensor_sizes_) workspace.tensors.push_back(context.zeros(bytes_for(size)));
  return workspace;
}

void DeviceNetwork::enqueue(void* stream, int boards, const Slot* slots, const Workspace& workspace) {
  TOKIN_LIBRARY(cublasSetStream, cublas_.get(), static_cast<cudaStream_t>(stream));
  TOKIN_LIBRARY(cublasSetWorkspace, cublas_.get(), workspace.cublas.get(), kLibraryWorkspaceBytes);
  const Pass pass{device_, stream, boards, slots, workspace};
  for (const auto& step : steps_) step(pass);
}

}  // namespace tokin::nn::cudnn
