#pragma once

#include <optional>
#include <span>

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

void require_shape(const Layer& layer, int outputs, int taps, int inputs, const Node& place);
void require_linear(const Layer& layer, const Node& place);
// Sums and products of finite weights may overflow.
void require_finite(const std::vector<float>& numbers, const Node& place);

// kNone, and the node itself, where there is no activation.
Found<Activation> read_activation(const Node& node);

// A batch norm and the activation after it.
Found<Norm> read_norm(const Node& node);

// The Conv, Gemm or MatMul that read_layer() would read; null if there is none.
const Node* product_of_layer(const Node& node);

// A Conv, Gemm or MatMul with any batch norm, bias and activation after it.
Found<Layer> read_layer(const Node& node);

// Of an Add: the stored tensor and the other operand.
std::optional<Found<const Node*>> read_added_constant(const Node& node);

// An Add of stored planes, with any activation after it.
Found<SquareBias> read_square_bias(const Node& node);

// From the Mul by the gate.
Found<SqueezeExcitation> read_squeeze_excitation(const Node& product);

// From ONNX's [channel][square] to [square][channel].
std::vector<float> channels_last(std::span<const float> planes);

// The operand of exactly that Transpose or Reshape.
const Node& read_transpose(const Node& node, const std::vector<double>& order);
const Node& read_reshape(const Node& node, const std::vector<float>& shape);

// The operand of a Flatten or Reshape to one row of `width` numbers a position.
const Node& read_flatten(const Node& node, int width);

// Of a ReduceMean over a tensor with that many axes, in rising order. Empty for another node.
std::vector<double> mean_axes(const Node& node, int rank);

// The operand of a mean over the squares.
const Node& read_board_mean(const Node& node);

// Makes the layer compute norm(layer).
void fold(Layer& layer, const Norm& norm, const Node& place);

}  // namespace tokin::nn::onnx_graph
