#include "nn/backends/cudnn/device_network.h"

#include <algorithm>

namespace tokin::nn::cudnn {
namespace {

// Suits the Tensor Cores' tiles.
constexpr int kChannelMultiple = 32;
constexpr std::size_t kLibraryWorkspaceBytes = 16 << 20;
// Products always get this many boards at a time: cuBLAS splits its sums differently for each row count.
constexpr int kDenseRows = 256;
constexpr int kHeadBoards = 128;

Layer stacked(const Layer& top, const Layer& bottom) {
  Layer both = top;
  both.outputs += bottom.outputs;
  both.weights.insert(both.weights.end(), bottom.weights.begin(), bottom.weights.end());
  return both;
}

}  // namespace

DeviceNetwork::DeviceNetwork(const Network& network, Precision precision)
    : precision_(precision),
      convolutions_(precision),
      cublas_(make_cublas()),
      compute_type_(compute_type_for(precision)) {
  TOKIN_CHECK(cublasSetMathMode(cublas_.get(), CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
  const Network padded = network.padded(kChannelMultiple);
  stem_ = store(padded.stem);
  for (const Block& block : padded.blocks) {
    DeviceBlock& stored = blocks_.emplace_back(DeviceBlock{.activation = block.activation});
    for (const Operation& operation : block.branch)
      std::visit([&](const auto& part) { stored.branch.emplace_back(store(part)); }, operation);
  }
  if (padded.final_norm) final_norm_ = store(*padded.final_norm);
  heads_ = store(stacked(padded.policy, padded.value_features));
  head_step_ = {.policy_channels = padded.policy.outputs,
                .value_channels = padded.value_features.outputs,
                .policy_bias = store_floats(padded.policy_bias),
                .value_bias = store_floats(padded.value_features.bias),
                .value_activation = padded.value_features.activation};
  value_hidden_ = store(padded.value_hidden);
  value_step_ = {nullptr, store_floats(padded.value_hidden.bias), padded.value_hidden.activation,
                 store_small(padded.value_output)};
}

const void* DeviceNetwork::store(std::span<const float> values) {
  return storage_.emplace_back(upload(values, precision_.half)).get();
}

const float* DeviceNetwork::store_floats(std::span<const float> values) {
  return static_cast<const float*>(storage_.emplace_back(upload(values, false)).get());
}

DeviceNetwork::DeviceLayer DeviceNetwork::store(const Layer& layer) {
  return {layer.outputs, layer.inputs, store(layer.weights), store(layer.bias), layer.activation};
}

SmallLayer DeviceNetwork::store_small(const Layer& layer) {
  return {layer.outputs, layer.inputs, store_floats(layer.weights), store_floats(layer.bias), layer.activation};
}

ChannelStep DeviceNetwork::store(const Norm& norm) {
  return {
      .channels = stem_.outputs, .scale = store(norm.scale), .shift = store(norm.shift), .activation = norm.activation};
}

ExcitationStep DeviceNetwork::store(const SqueezeExcitation& both) {
  return {.squeeze = store_small(both.squeeze), .excite = store_small(both.excite)};
}

DeviceNetwork::Workspace DeviceNetwork::make_workspace(int boards) const {
  const std::size_t tensor =
      precision_.bytes() * (boards + kHeadBoards) * kSquares * std::max({stem_.inputs, stem_.outputs, heads_.outputs});
  const std::size_t dense_rows = precision_.bytes() * (boards + kDenseRows);
  // Engines without Tensor Cores keep copies of the tensors with channels first.
  const std::size_t cudnn_bytes = kLibraryWorkspaceBytes + (precision_.tensor_cores ? 0 : 4 * tensor);
  return {.trunk = allocate(tensor),
          .branch = allocate(tensor),
          .spare = allocate(tensor),
          .value_features = allocate(dense_rows * kSquares * value_hidden_.inputs),
          .value_hidden = allocate(dense_rows * value_hidden_.outputs),
          .cudnn = allocate(cudnn_bytes),
          .cudnn_bytes = cudnn_bytes,
          .cublas = allocate(kLibraryWorkspaceBytes)};
}

void DeviceNetwork::enqueue(cudaStream_t stream, int boards, const Request* requests, Response* responses,
                            const Workspace& workspace) {
  const Launch launch{stream, boards, precision_.half};
  const auto convolve = [&](const DeviceLayer& layer, const void* in, const void* skip, Activation activation,
                            void* out) {
    convolutions_.run(stream, {boards, layer.inputs, layer.outputs, skip != nullptr, activation},
                      {in, layer.weights, layer.bias, skip, out, workspace.cudnn.get()}, workspace.cudnn_bytes);
  };
  const auto normalise = [&](ChannelStep step, const void* in, const void* skip, Activation activation, void* out) {
    step.in = in;
    step.skip = skip;
    step.activation = activation;
    step.out = out;
    TOKIN_CHECK(run_channel_step(launch, step));
  };
  void* trunk = workspace.trunk.get();
  void* branch = workspace.branch.get();
  void* spare = workspace.spare.get();

  TOKIN_CHECK(unpack_features(launch, requests, stem_.inputs, spare));
  convolve(stem_, spare, nullptr, stem_.activation, trunk);
  for (const DeviceBlock& block : blocks_) {
    // Each operation writes `spare`, which then becomes the branch. The last also adds the trunk and replaces it.
    for (const DeviceOperation& operation : block.branch) {
      const void* const in = &operation == &block.branch.front() ? trunk : branch;
      const bool is_last = &operation == &block.branch.back();
      const auto run = [&](const auto& launcher, const auto& part) {
        launcher(part, in, is_last ? trunk : nullptr, is_last ? block.activation : part.activation, spare);
        std::swap(is_last ? trunk : branch, spare);
      };
      std::visit(
          Overloaded{[&](const DeviceLayer& layer) { run(convolve, layer); },
                     [&](const ChannelStep& norm) { run(normalise, norm); },
                     [&](const ExcitationStep& step) {
                       TOKIN_CHECK(run_excitation(launch, {step.squeeze, step.excite, in, block.activation, trunk}));
                     }},
          operation);
    }
  }
  if (final_norm_) normalise(*final_norm_, trunk, nullptr, final_norm_->activation, trunk);
  enqueue_heads(launch, trunk, spare, requests, responses, workspace);
}

void DeviceNetwork::enqueue_heads(const Launch& launch, const void* trunk, void* heads, const Request* requests,
                                  Response* responses, const Workspace& workspace) {
  TOKIN_CHECK(cublasSetStream(cublas_.get(), launch.stream));
  TOKIN_CHECK(cublasSetWorkspace(cublas_.get(), workspace.cublas.get(), kLibraryWorkspaceBytes));
  multiply(heads_, heads_.inputs, trunk, launch.boards * kSquares, kHeadBoards * kSquares, heads);
  HeadStep head_step = head_step_;
  head_step.heads = heads;
  head_step.value_features = workspace.value_features.get();
  TOKIN_CHECK(split_heads(launch, head_step, requests, responses));

  multiply(value_hidden_, kSquares * value_hidden_.inputs, workspace.value_features.get(), launch.boards, kDenseRows,
           workspace.value_hidden.get());
  ValueStep value_step = value_step_;
  value_step.hidden = workspace.value_hidden.get();
  TOKIN_CHECK(finish_value(launch, value_step, responses));
}

void DeviceNetwork::multiply(const DeviceLayer& layer, int width, const void* in, int rows, int rows_at_once,
                             void* out) {
  const cudaDataType type = precision_.half ? CUDA_R_16F : CUDA_R_32F;
  const float one = 1;
  const float zero = 0;
  for (int row = 0; row < rows; row += rows_at_once) {
    const std::size_t bytes_per_column = precision_.bytes() * row;
    // cuBLAS is column-major, so it sees each of our matrices transposed.
    TOKIN_CHECK(cublasGemmEx(cublas_.get(), CUBLAS_OP_T, CUBLAS_OP_N, layer.outputs, rows_at_once, width, &one,
                             layer.weights, type, width, static_cast<const std::byte*>(in) + bytes_per_column * width,
                             type, width, &zero, static_cast<std::byte*>(out) + bytes_per_column * layer.outputs, type,
                             layer.outputs, compute_type_, CUBLAS_GEMM_DEFAULT));
  }
}

}  // namespace tokin::nn::cudnn
