#include "nn/onnx/attention.h"

#include <cmath>

namespace tokin::nn::onnx_graph {
namespace {

constexpr int kHeadChannels = Attention::kHeadChannels;
constexpr int kPairs = Attention::kPairs;

const Node& expect(const Node& node, std::string_view op) {
  if (!node.is(op)) refuse(node, op);
  return node;
}

float read_scalar(const Node& node) {
  if (!node.is("Constant") || node.values.size() != 1) refuse(node, "one stored number");
  return node.values[0];
}

// A layer whose result is then split into heads.
Found<Layer> read_heads(const Node& reshape, float heads) {
  const Node& node = read_reshape(reshape, {0, kSquares, heads, kHeadChannels});
  Found<Layer> found = read_layer_of_squares(node);
  require_linear(found.part, node);
  if (static_cast<float>(found.part.outputs) != heads * kHeadChannels) refuse(node, fmt::format("{} heads", heads));
  return found;
}

// Of x * cos(angles) + (x with each head's halves swapped) * sin(angles): the angles, and x.
Found<const Node*> read_rotation(const Node& sum) {
  const Node& straight = expect(expect(sum, "Add").operand(0), "Mul");
  const Node& crossed = expect(sum.operand(1), "Mul");
  const Node& angles = expect(straight.operand(1), "Cos").operand(0);
  const Node& swapped = expect(crossed.operand(0), "Gather");
  std::vector<float> partners(kHeadChannels);
  for (int channel = 0; channel < kHeadChannels; ++channel) partners[channel] = static_cast<float>(channel ^ kPairs);
  if (&expect(crossed.operand(1), "Sin").operand(0) != &angles || &swapped.operand(0) != &straight.operand(0) ||
      swapped.attribute("axis", 0) != 3 || swapped.operand(1).values != partners ||
      swapped.operand(1).shape.size() != 1) {
    refuse(sum, "a rotation of each head's first half with its second");
  }
  return {&angles, &straight.operand(0)};
}

// The angles are each square's file and rank times a matrix of frequencies. A pair's first channel has them negated,
// which gives its sine the sign that a rotation needs.
void read_frequencies(const Node& angles, Attention& attention) {
  const int heads = attention.heads();
  const Node& product = expect(read_reshape(angles, {kSquares, static_cast<float>(heads), kHeadChannels}), "MatMul");
  std::vector<float> coordinates;
  for (int file = 0; file < 9; ++file) {
    for (int rank = 0; rank < 9; ++rank) coordinates.insert(coordinates.end(), {1.0F * file, 1.0F * rank});
  }
  if (product.operand(0).values != coordinates) refuse(product.operand(0), "each square's file and rank");
  const Node& stored = expect(product.operand(1), "Constant");
  if (stored.shape != std::vector<std::int64_t>{2, heads * kHeadChannels}) refuse(stored, "two frequencies a channel");
  for (int index = 0; index < 2 * heads * kPairs; ++index) {
    const float* const pair = &stored.values[index / kPairs * kHeadChannels + index % kPairs];
    if (pair[0] != -pair[kPairs]) refuse(stored, "opposite frequencies for the channels of a pair");
    (index < heads * kPairs ? attention.file_frequencies : attention.rank_frequencies).push_back(pair[kPairs]);
  }
}

}  // namespace

Found<Layer> read_layer_of_squares(const Node& node) {
  const Node* const product = product_of_layer(node);
  if (product == nullptr || !product->is("MatMul") || read_activation(node).input->is("BatchNormalization"))
    refuse(node, "a MatMul by stored weights");
  return read_layer(node);
}

Found<RmsNorm> read_rms_norm(const Node& quotient) {
  const Node& input = quotient.operand(0);
  const Node& sum = expect(expect(quotient.operand(1), "Sqrt").operand(0), "Add");
  const Node& mean = sum.operand(0);
  if (mean_axes(mean, 3) != std::vector<double>{2} || mean.attribute("keepdims", 1) != 1)
    refuse(mean, "a mean over the channels");
  const Node& square = expect(mean.operand(0), "Mul");
  if (&square.operand(0) != &input || &square.operand(1) != &input) refuse(square, "the square of the norm's input");
  const float epsilon = read_scalar(sum.operand(1));
  if (epsilon <= 0) refuse(sum, "a positive epsilon");
  return {{.epsilon = epsilon}, &input};
}

Found<Attention> read_attention(const Node& reshape) {
  const std::vector<double> heads_first = {0, 2, 1, 3};
  const std::vector<float>& shape = reshape.operand(1).values;
  const float inner = shape.empty() ? 0 : shape.back();
  const float heads = std::floor(inner / kHeadChannels);
  const Node& mixing =
      expect(read_transpose(read_reshape(reshape, {0, kSquares, heads * kHeadChannels}), heads_first), "MatMul");
  const Node& softmax = expect(mixing.operand(0), "Softmax");
  if (softmax.attribute("axis", 0) != 3) refuse(softmax, "a softmax over the keys");
  const Node& scaled = expect(softmax.operand(0), "Mul");
  if (std::abs(read_scalar(scaled.operand(1)) * std::sqrt(kHeadChannels) - 1) > 1e-3)
    refuse(scaled, fmt::format("heads of {} channels", kHeadChannels));
  const Node& scores = expect(scaled.operand(0), "MatMul");
  const auto [angles, query_heads] = read_rotation(read_transpose(scores.operand(0), heads_first));
  const auto [key_angles, key_heads] = read_rotation(read_transpose(scores.operand(1), {0, 2, 3, 1}));
  Found<Layer> queries = read_heads(*query_heads, heads);
  Found<Layer> keys = read_heads(*key_heads, heads);
  Found<Layer> values = read_heads(read_transpose(mixing.operand(1), heads_first), heads);
  if (key_angles != angles || keys.input != queries.input || values.input != queries.input)
    refuse(scores, "self-attention with one rotation");
  Attention attention{std::move(queries.part), std::move(keys.part), std::move(values.part)};
  read_frequencies(*angles, attention);
  return {std::move(attention), queries.input};
}

Found<SwiGlu> read_swiglu(const Node& product) {
  Found<Layer> gate = read_layer_of_squares(product.operand(0));
  Found<Layer> up = read_layer_of_squares(product.operand(1));
  require_linear(up.part, product.operand(1));
  if (gate.part.activation != Activation::kSwish || gate.input != up.input)
    refuse(product, "a swish layer times a linear layer of the same input");
  return {{std::move(gate.part), std::move(up.part)}, gate.input};
}

}  // namespace tokin::nn::onnx_graph
