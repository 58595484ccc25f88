#pragma once

#include <optional>

#include "nn/network.h"
#include "nn/onnx/graph.h"

// Readers of single layers. Each takes the node that gives a layer's result and walks back to the layer's input.
namespace tokin::nn::onnx_graph {

constexpr int kMaxChannels = 4096;

template <class Part>
struct Found {
  Part part;
  const Node* input;
};

[[noreturn]] void refuse(const Node& node, std::string_view expected);

// Sums and products of finite weights may overflow.
void require_finite(const std::vector<float>& numbers, const Node& place);

// kNone, and the node itself, where there is no activation.
Found<Activation> read_activation(const Node& node);

// A batch norm and the activation after it.
Found<Norm> read_norm(const Node& node);

// A Conv, Gemm or MatMul with any batch norm, bias and activation after it.
Found<Layer> read_layer(const Node& node);

// Of an Add: the stored tensor and the other operand.
std::optional<Found<const Node*>> read_added_constant(const Node& node);

// The operand of a Flatten or Reshape to one row of `width` numbers a position.
const Node& read_flatten(const Node& node, int width);

// The operand of a mean over the squares.
const Node& read_board_mean(const Node& node);

// Makes the layer compute norm(layer).
void fold(Layer& layer, const Norm& norm, const Node& place);

}  // namespace tokin::nn::onnx_graph
