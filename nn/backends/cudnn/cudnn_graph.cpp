#include "nn/backends/cudnn/cudnn_graph.h"

#include <algorithm>
#include <array>

namespace tokin::nn::cudnn {
namespace {

enum TensorId : std::int64_t { kIn = 1, kWeights, kBias, kSkip, kOut, kFirstVirtual };

Descriptor make_descriptor(cudnnBackendDescriptorType_t type) {
  cudnnBackendDescriptor_t descriptor = nullptr;
  TOKIN_LIBRARY(cudnnBackendCreateDescriptor, type, &descriptor);
  return {descriptor, Releaser<&Libraries::cudnnBackendDestroyDescriptor>()};
}

class Builder {
 public:
  explicit Builder(cudnnBackendDescriptorType_t type) : descriptor_(make_descriptor(type)) {}

  template <class T>
  Builder& list(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, const std::vector<T>& values) {
    TOKIN_LIBRARY(cudnnBackendSetAttribute, descriptor_.get(), name, type, std::ssize(values), values.data());
    return *this;
  }
  template <class T>
  Builder& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, T value) {
    TOKIN_LIBRARY(cudnnBackendSetAttribute, descriptor_.get(), name, type, 1, &value);
    return *this;
  }
  Builder& numbers(cudnnBackendAttributeName_t name, const std::vector<std::int64_t>& values) {
    return list(name, CUDNN_TYPE_INT64, values);
  }
  Builder& link(cudnnBackendAttributeName_t name, const Descriptor& other) {
    return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, other.get());
  }

  Descriptor finish() {
    TOKIN_LIBRARY(cudnnBackendFinalize, descriptor_.get());
    return descriptor_;
  }
  // Null where cuDNN declines.
  Descriptor try_finish() {
    return libraries().cudnnBackendFinalize(descriptor_.get()) == CUDNN_STATUS_SUCCESS ? descriptor_ : nullptr;
  }

 private:
  Descriptor descriptor_;
};

template <class T>
std::vector<T> get_attribute(const Descriptor& descriptor, cudnnBackendAttributeName_t name,
                             cudnnBackendAttributeType_t type, std::vector<T> room) {
  std::int64_t count = 0;
  TOKIN_LIBRARY(cudnnBackendGetAttribute, descriptor.get(), name, type, std::ssize(room), &count, room.data());
  room.resize(std::min<std::size_t>(room.size(), count));
  return room;
}

std::int64_t get_number(const Descriptor& descriptor, cudnnBackendAttributeName_t name) {
  return get_attribute(descriptor, name, CUDNN_TYPE_INT64, std::vector<std::int64_t>(1)).at(0);
}

// Square, with channels last.
Descriptor make_tensor(std::int64_t id, cudnnDataType_t type, std::int64_t count, std::int64_t channels,
                       std::int64_t side) {
  return Builder(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, type)
      .numbers(CUDNN_ATTR_TENSOR_DIMENSIONS, {count, channels, side, side})
      .numbers(CUDNN_ATTR_TENSOR_STRIDES, {side * side * channels, 1, side * channels, channels})
      .numbers(CUDNN_ATTR_TENSOR_UNIQUE_ID, {id})
      .numbers(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {32})
      .set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, id >= kFirstVirtual)
      .finish();
}

Descriptor make_padded_convolution() {
  return Builder(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
      .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
      .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION)
      .numbers(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, {2})
      .numbers(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, {1, 1})
      .numbers(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, {1, 1})
      .numbers(CUDNN_ATTR_CONVOLUTION_DILATIONS, {1, 1})
      .numbers(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, {1, 1})
      .finish();
}

Descriptor make_pointwise(cudnnPointwiseMode_t mode) {
  Builder builder(CUDNN_BACKEND_POINTWISE_DESCRIPTOR);
  builder.set(CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, mode)
      .set(CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT);
  if (mode == CUDNN_POINTWISE_SWISH_FWD) builder.set(CUDNN_ATTR_POINTWISE_SWISH_BETA, CUDNN_TYPE_DOUBLE, 1.0);
  return builder.finish();
}

Engine describe_engine(const Descriptor& config) {
  const Descriptor engine = make_descriptor(CUDNN_BACKEND_ENGINE_DESCRIPTOR);
  get_attribute(config, CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::vector{engine.get()});
  const auto numerics = get_attribute(engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                                      std::vector<cudnnBackendNumericalNote_t>(CUDNN_NUMERICAL_NOTE_TYPE_COUNT));
  const auto behaviour = get_attribute(engine, CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE,
                                       std::vector<cudnnBackendBehaviorNote_t>(CUDNN_BEHAVIOR_NOTE_TYPE_COUNT));
  const auto noted = [&](cudnnBackendNumericalNote_t note) { return std::ranges::count(numerics, note) > 0; };
  return {.config = config,
          .index = get_number(engine, CUDNN_ATTR_ENGINE_GLOBAL_INDEX),
          .uses_tensor_cores = noted(CUDNN_NUMERICAL_NOTE_TENSOR_CORE),
          .compiles_at_run_time = std::ranges::count(behaviour, CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION) > 0,
          .is_accurate = !noted(CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC) && !noted(CUDNN_NUMERICAL_NOTE_FFT) &&
                         !noted(CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION)};
}

}  // namespace

ConvolutionGraph::ConvolutionGraph(cudnnHandle_t cudnn, const ConvolutionShape& shape, Precision precision,
                                   bool fused) {
  const cudnnDataType_t type = precision.half ? CUDNN_DATA_HALF : CUDNN_DATA_FLOAT;
  const auto keep = [this](Descriptor part) { return parts_.emplace_back(std::move(part)); };

  struct Step {
    cudnnPointwiseMode_t mode;
    Descriptor operand;
  };
  std::vector<Step> steps;
  if (fused) {
    if (shape.has_skip)
      steps.push_back({CUDNN_POINTWISE_ADD, keep(make_tensor(kSkip, type, shape.boards, shape.outputs, 9))});
    steps.push_back({CUDNN_POINTWISE_ADD, keep(make_tensor(kBias, type, 1, shape.outputs, 1))});
    if (shape.activation == Activation::kRelu) steps.push_back({CUDNN_POINTWISE_RELU_FWD, nullptr});
    if (shape.activation == Activation::kSwish) steps.push_back({CUDNN_POINTWISE_SWISH_FWD, nullptr});
  }

  // Only the last operation's result reaches memory.
  std::vector<cudnnBackendDescriptor_t> operations;
  const auto next_result = [&] {
    const bool is_last = operations.size() == steps.size();
    return keep(make_tensor(is_last ? kOut : kFirstVirtual + std::ssize(operations), is_last ? type : CUDNN_DATA_FLOAT,
                            shape.boards, shape.outputs, 9));
  };

  Descriptor result = next_result();
  Builder convolution(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR);
  convolution
      .link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, keep(make_tensor(kIn, type, shape.boards, shape.inputs, 9)))
      .link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
            keep(make_tensor(kWeights, type, shape.outputs, shape.inputs, 3)))
      .link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, result)
      .link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, keep(make_padded_convolution()))
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, CUDNN_TYPE_FLOAT, 1.0F)
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, CUDNN_TYPE_FLOAT, 0.0F);
  operations.push_back(keep(convolution.finish()).get());

  for (const Step& step : steps) {
    Builder operation(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
    operation.link(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, keep(make_pointwise(step.mode)))
        .link(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, result);
    if (step.operand) operation.link(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, step.operand);
    result = next_result();
    operations.push_back(keep(operation.link(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, result).finish()).get());
  }

  graph_ = Builder(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
               .list(CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR, operations)
               .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, cudnn)
               .try_finish();
}

std::vector<Engine> ConvolutionGraph::engines(cudnnBackendHeurMode_t mode) const {
  if (!graph_) return {};
  const Descriptor heuristics = Builder(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
                                    .link(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph_)
                                    .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode)
                                    .try_finish();
  if (!heuristics) return {};
  std::int64_t count = 0;
  TOKIN_LIBRARY(cudnnBackendGetAttribute, heuristics.get(), CUDNN_ATTR_ENGINEHEUR_RESULTS,
                CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, &count, nullptr);
  if (count == 0) return {};

  std::vector<Descriptor> configs;
  std::vector<cudnnBackendDescriptor_t> room;
  while (std::ssize(configs) < count)
    room.push_back(configs.emplace_back(make_descriptor(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR)).get());
  configs.resize(get_attribute(heuristics, CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, room).size());
  std::vector<Engine> engines(configs.size());
  std::ranges::transform(configs, engines.begin(), describe_engine);
  return engines;
}

std::optional<ConvolutionPlan> ConvolutionPlan::build(cudnnHandle_t cudnn, const ConvolutionGraph& graph,
                                                      const Engine& engine) {
  Descriptor plan = Builder(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
                        .set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, cudnn)
                        .link(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, engine.config)
                        .try_finish();
  if (!plan) return std::nullopt;
  return ConvolutionPlan(graph, engine.config, std::move(plan));
}

std::size_t ConvolutionPlan::workspace_bytes() const {
  return get_number(plan_, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE);
}

cudnnStatus_t ConvolutionPlan::run(cudnnHandle_t cudnn, const ConvolutionTensors& tensors) const {
  const std::array<std::pair<TensorId, const void*>, 5> all = {{{kIn, tensors.in},
                                                                {kWeights, tensors.weights},
                                                                {kBias, tensors.bias},
                                                                {kSkip, tensors.skip},
                                                                {kOut, tensors.out}}};
  std::vector<std::int64_t> ids;
  std::vector<const void*> pointers;
  for (const auto& [id, pointer] : all) {
    if (pointer == nullptr) continue;
    ids.push_back(id);
    pointers.push_back(pointer);
  }
  const Descriptor pack = Builder(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
                              .numbers(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, ids)
                              .list(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, pointers)
                              .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, tensors.workspace)
                              .finish();
  return libraries().cudnnBackendExecute(cudnn, plan_.get(), pack.get());
}

}  // namespace tokin::nn::cudnn
