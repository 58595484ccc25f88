#include "nn/onnx/layers.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/error.h"
#include "nn/request.h"

namespace tokin::nn::onnx_graph {
namespace {

const std::vector<float>& stored_values(const Node& node, std::size_t count) {
  if (!node.is("Constant") || node.values.size() != count) refuse(node, fmt::format("{} stored numbers", count));
  return node.values;
}

const Node& stored_weights(const Node& layer, std::size_t dimensions) {
  const Node& weights = layer.operand(1);
  if (!weights.is("Constant") || weights.shape.size() != dimensions || weights.values.empty()) {
    refuse(weights, fmt::format("stored weights with {} dimensions", dimensions));
  }
  return weights;
}

bool all_equal(const Node& node, const std::string& key, double wanted, double fallback) {
  const auto found = node.attributes.find(key);
  if (found == node.attributes.end()) return fallback == wanted;
  return std::ranges::all_of(found->second, [=](double value) { return value == wanted; });
}

Layer read_convolution(const Node& node) {
  const Node& weights = stored_weights(node, 4);
  const auto size = static_cast<int>(weights.shape[2]);
  const int padding = size / 2;
  if ((size != 1 && size != 3) || weights.shape[3] != size || !all_equal(node, "strides", 1, 1) ||
      !all_equal(node, "dilations", 1, 1) || !all_equal(node, "group", 1, 1) ||
      !all_equal(node, "pads", padding, node.attribute("same_padding", 0) * padding)) {
    refuse(node, "a 1x1 or a padded 3x3 convolution without stride, dilation or groups");
  }
  if (std::max(weights.shape[0], weights.shape[1]) > kMaxChannels)
    refuse(node, fmt::format("at most {} channels", kMaxChannels));
  Layer layer = Layer::zeros(static_cast<int>(weights.shape[0]), size * size, static_cast<int>(weights.shape[1]));
  auto weight = weights.values.begin();
  for (int output = 0; output < layer.outputs; ++output) {
    for (int input = 0; input < layer.inputs; ++input) {
      for (int tap = 0; tap < layer.taps; ++tap) layer.weights[layer.index(output, tap, input)] = *weight++;
    }
  }
  return layer;
}

Layer read_dense(const Node& node) {
  const Node& weights = stored_weights(node, 2);
  if (node.attribute("transA", 0) != 0 || node.attribute("alpha", 1) != 1 || node.attribute("beta", 1) != 1) {
    refuse(node, "a plain dense layer");
  }
  const bool by_output = node.attribute("transB", 0) != 0;
  if (weights.shape[by_output ? 0 : 1] > kMaxChannels) refuse(node, fmt::format("at most {} channels", kMaxChannels));
  Layer layer = Layer::zeros(static_cast<int>(weights.shape[by_output ? 0 : 1]), 1,
                             static_cast<int>(weights.shape[by_output ? 1 : 0]));
  for (int output = 0; output < layer.outputs; ++output) {
    for (int input = 0; input < layer.inputs; ++input) {
      const std::size_t index = layer.index(output, 0, input);
      layer.weights[index] =
          weights.values[by_output ? index : static_cast<std::size_t>(input) * layer.outputs + output];
    }
  }
  return layer;
}

}  // namespace

void refuse(const Node& node, std::string_view expected) {
  throw Error("unsupported layout: expected {} at {}", expected, node.label());
}

void require_shape(const Layer& layer, int outputs, int taps, int inputs, const Node& place) {
  if (layer.outputs != outputs || layer.taps != taps || layer.inputs != inputs) {
    refuse(place, fmt::format("a {0}x{0} layer from {1} to {2} channels", taps == 1 ? 1 : 3, inputs, outputs));
  }
}

void require_linear(const Layer& layer, const Node& place) {
  if (layer.activation != Activation::kNone) refuse(place, "no activation");
}

void require_finite(const std::vector<float>& numbers, const Node& place) {
  if (!std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); })) {
    throw Error("the weights of {} are too large for FP32", place.label());
  }
}

Found<Activation> read_activation(const Node& node) {
  if (node.is("Relu")) return {Activation::kRelu, &node.operand(0)};
  if (node.is("Mul")) {
    for (const int side : {0, 1}) {
      const Node& factor = node.operand(1 - side);
      if (factor.is("Sigmoid") && &factor.operand(0) == &node.operand(side))
        return {Activation::kSwish, &node.operand(side)};
    }
  }
  return {Activation::kNone, &node};
}

Found<Norm> read_norm(const Node& node) {
  const auto [activation, batch_norm] = read_activation(node);
  if (!batch_norm->is("BatchNormalization") || batch_norm->attribute("training_mode", 0) != 0) {
    refuse(*batch_norm, "a batch norm in evaluation mode");
  }
  const std::size_t channels = batch_norm->operand(1).values.size();
  Norm norm{stored_values(batch_norm->operand(1), channels), stored_values(batch_norm->operand(2), channels),
            activation};
  const std::vector<float>& mean = stored_values(batch_norm->operand(3), channels);
  const std::vector<float>& variance = stored_values(batch_norm->operand(4), channels);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    norm.scale[channel] /= static_cast<float>(std::sqrt(variance[channel] + batch_norm->attribute("epsilon", 1e-5)));
    norm.shift[channel] -= mean[channel] * norm.scale[channel];
    if (!std::isfinite(norm.shift[channel]))
      throw Error("{} gives a NaN: its variance is not positive", batch_norm->label());
  }
  return {norm, &batch_norm->operand(0)};
}

std::optional<Found<const Node*>> read_added_constant(const Node& node) {
  if (!node.is("Add")) return std::nullopt;
  for (const int side : {0, 1}) {
    if (node.operand(side).is("Constant")) return {{&node.operand(side), &node.operand(1 - side)}};
  }
  return std::nullopt;
}

const Node* product_of_layer(const Node& node) {
  const Node* core = read_activation(node).input;
  if (core->is("BatchNormalization")) core = &core->operand(0);
  if (const auto added = read_added_constant(*core); added && added->input->is("MatMul")) core = added->input;
  return core->is("Conv") || core->is("Gemm") || core->is("MatMul") ? core : nullptr;
}

Found<Layer> read_layer(const Node& node) {
  auto [activation, core] = read_activation(node);
  if (product_of_layer(node) == nullptr) refuse(*core, "a convolution or a dense layer");
  std::optional<Norm> norm;
  if (core->is("BatchNormalization")) {
    Found<Norm> found = read_norm(*core);
    norm = std::move(found.part);
    core = found.input;
  }
  const Node* bias = core->has_operand(2) ? &core->operand(2) : nullptr;
  if (const auto added = read_added_constant(*core)) {
    bias = added->part;
    core = added->input;
  }
  if (bias != nullptr && bias->values.size() > 1 && bias->shape.back() != std::ssize(bias->values))
    refuse(*bias, "a bias for each output");

  Layer layer = core->is("Conv") ? read_convolution(*core) : read_dense(*core);
  if (bias != nullptr) layer.bias = stored_values(*bias, layer.outputs);
  if (norm) fold(layer, *norm, node);
  layer.activation = activation;
  return {std::move(layer), &core->operand(0)};
}

Found<SquareBias> read_square_bias(const Node& node) {
  const auto [activation, sum] = read_activation(node);
  const auto [stored, input] = read_added_constant(*sum).value();
  const auto channels = static_cast<int>(stored->values.size() / kSquares);
  if (stored->shape != std::vector<std::int64_t>{1, channels, 9, 9})
    refuse(*stored, "a bias for each square and channel");
  return {{channels_last(stored->values), activation}, input};
}

std::vector<float> channels_last(std::span<const float> planes) {
  std::vector<float> squares(planes.size());
  for (std::size_t index = 0; index < planes.size(); ++index)
    squares[index % kSquares * (planes.size() / kSquares) + index / kSquares] = planes[index];
  return squares;
}

const Node& read_transpose(const Node& node, const std::vector<double>& order) {
  if (!node.is("Transpose") || node.list("perm") != order) refuse(node, fmt::format("a Transpose to {}", order));
  return node.operand(0);
}

const Node& read_reshape(const Node& node, const std::vector<float>& shape) {
  if (!node.is("Reshape") || node.attribute("allowzero", 0) != 0 || node.operand(1).values != shape)
    refuse(node, fmt::format("a Reshape to {}", shape));
  return node.operand(0);
}

const Node& read_flatten(const Node& node, int width) {
  if (node.is("Flatten") && node.attribute("axis", 1) == 1) return node.operand(0);
  if (node.is("Reshape")) {
    // A computed shape is the batch size and a constant; the layers on either side pin that constant down.
    const Node& shape = node.operand(1);
    const std::vector<float>& sizes = shape.values;
    if (sizes.empty() || (sizes.size() == 2 && (sizes[1] == static_cast<float>(width) || sizes[1] == -1)))
      return node.operand(0);
  }
  refuse(node, fmt::format("a flattening to {} numbers", width));
}

std::vector<double> mean_axes(const Node& node, int rank) {
  if (!node.is("ReduceMean")) return {};
  std::vector<double> axes = node.list("axes");
  if (node.has_operand(1)) axes.assign(node.operand(1).values.begin(), node.operand(1).values.end());
  for (double& axis : axes) axis += axis < 0 ? rank : 0;
  std::ranges::sort(axes);
  return axes;
}

const Node& read_board_mean(const Node& node) {
  if (node.is("GlobalAveragePool") || mean_axes(node, 4) == std::vector<double>{2, 3}) return node.operand(0);
  refuse(node, "a mean over the squares");
}

Found<SqueezeExcitation> read_squeeze_excitation(const Node& product) {
  const int side = product.operand(0).is("Sigmoid") ? 0 : 1;
  const Node& sigmoid = product.operand(side);
  if (!sigmoid.is("Sigmoid")) refuse(product, "a squeeze-and-excitation gate");
  const auto excite = read_layer(sigmoid.operand(0));
  const auto squeeze = read_layer(*excite.input);
  const int channels = squeeze.part.inputs;
  require_shape(excite.part, channels, 1, squeeze.part.outputs, sigmoid.operand(0));
  require_linear(excite.part, sigmoid.operand(0));
  require_shape(squeeze.part, squeeze.part.outputs, 1, channels, *excite.input);
  const Node& gated = read_board_mean(*squeeze.input);
  if (&gated != &product.operand(1 - side)) refuse(product, "a gate on the tensor that it was computed from");
  return {{squeeze.part, excite.part}, &gated};
}

void fold(Layer& layer, const Norm& norm, const Node& place) {
  if (std::ssize(norm.scale) != layer.outputs) refuse(place, fmt::format("a batch norm of {} channels", layer.outputs));
  for (int output = 0; output < layer.outputs; ++output) {
    for (std::size_t index = layer.index(output, 0, 0); index < layer.index(output + 1, 0, 0); ++index) {
      layer.weights[index] *= norm.scale[output];
    }
    layer.bias[output] = layer.bias[output] * norm.scale[output] + norm.shift[output];
  }
  require_finite(layer.weights, place);
  require_finite(layer.bias, place);
}

}  // namespace tokin::nn::onnx_graph
