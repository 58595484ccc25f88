#include "nn/onnx/import.h"

#include <algorithm>

#include "io/error.h"
#include "io/files.h"
#include "nn/onnx/layers.h"
#include "nn/request.h"

// The graph is read from its outputs back to its inputs: heads, blocks, stem.
namespace tokin::nn {
namespace {

using namespace onnx_graph;

constexpr int kCentreTap = 4;
constexpr int kMaxStemTerms = 8;

void require_shape(const Layer& layer, int outputs, int taps, int inputs, const Node& place) {
  if (layer.outputs != outputs || layer.taps != taps || layer.inputs != inputs) {
    refuse(place, fmt::format("a {0}x{0} layer from {1} to {2} channels", taps == 1 ? 1 : 3, inputs, outputs));
  }
}

void require_linear(const Layer& layer, const Node& place) {
  if (layer.activation != Activation::kNone) refuse(place, "no activation");
}

const Node& read_policy_head(const Node& output, Network& network) {
  const auto added = read_added_constant(output);
  network.policy_bias = added ? added->part->values : std::vector<float>(kLabels);
  if (network.policy_bias.size() != kLabels) refuse(output, fmt::format("a bias of {} numbers", kLabels));
  const Node& planes = read_flatten(added ? *added->input : output, kLabels);
  auto [layer, trunk] = read_layer(planes);
  require_shape(layer, kPolicyChannels, 1, layer.inputs, planes);
  require_linear(layer, planes);
  for (int label = 0; label < kLabels; ++label) network.policy_bias[label] += layer.bias[label / kSquares];
  require_finite(network.policy_bias, output);
  std::ranges::fill(layer.bias, 0.0F);
  network.policy = std::move(layer);
  return *trunk;
}

const Node& read_value_head(const Node& sigmoid, Network& network) {
  const auto last = read_layer(sigmoid.operand(0));
  const auto dense = read_layer(*last.input);
  const Node& planes = read_flatten(*dense.input, dense.part.inputs);
  const auto features = read_layer(planes);
  require_shape(last.part, 1, 1, dense.part.outputs, sigmoid.operand(0));
  require_linear(last.part, sigmoid.operand(0));
  require_shape(dense.part, dense.part.outputs, 1, features.part.outputs * kSquares, *last.input);
  require_shape(features.part, features.part.outputs, 1, network.policy.inputs, planes);

  // ONNX flattens with channels first.
  Layer hidden = dense.part;
  hidden.taps = kSquares;
  hidden.inputs = features.part.outputs;
  for (int output = 0; output < hidden.outputs; ++output) {
    for (int index = 0; index < dense.part.inputs; ++index) {
      hidden.weights[hidden.index(output, index % kSquares, index / kSquares)] =
          dense.part.weights[dense.part.index(output, 0, index)];
    }
  }
  network.value_output = last.part;
  network.value_hidden = std::move(hidden);
  network.value_features = features.part;
  return *features.input;
}

// The convolutions of the graph's inputs whose sum the node is; none if it is anything else.
std::vector<const Node*> stem_terms(const Node& node) {
  std::vector<const Node*> terms = {&node};
  for (std::size_t index = 0; index < terms.size();) {
    const Node& term = *terms[index];
    if (term.is("Conv") && term.operand(0).is("Input")) {
      ++index;
    } else if (term.is("Add") && terms.size() < kMaxStemTerms) {
      terms[index] = &term.operand(0);
      terms.push_back(&term.operand(1));
    } else {
      return {};
    }
  }
  return terms;
}

std::optional<Layer> read_stem(const Node& node, int channels) {
  const auto [activation, linear] = read_activation(node);
  const bool has_norm = linear->is("BatchNormalization");
  const std::vector<const Node*> terms = stem_terms(has_norm ? linear->operand(0) : *linear);
  if (terms.empty()) return std::nullopt;

  Layer stem = Layer::zeros(channels, 9, kBoardPlanes + kBasicFlags);
  for (const Node* term : terms) {
    const auto [layer, input] = read_layer(*term);
    const bool is_board = layer.inputs == kBoardPlanes;
    if (!is_board && layer.inputs != kBasicFlags && layer.inputs != kEnteringKingFlags) {
      refuse(*input,
             fmt::format("{}, {} or {} planes, not {},", kBoardPlanes, kBasicFlags, kEnteringKingFlags, layer.inputs));
    }
    require_shape(layer, channels, is_board ? layer.taps : 1, layer.inputs, *term);
    if (layer.inputs == kEnteringKingFlags) stem = stem.widened(channels, kBoardPlanes + kEnteringKingFlags);
    for (int output = 0; output < channels; ++output) {
      stem.bias[output] += layer.bias[output];
      for (int tap = 0; tap < layer.taps; ++tap) {
        float* sum = &stem.weights[stem.index(output, layer.taps == 1 ? kCentreTap : tap, is_board ? 0 : kBoardPlanes)];
        std::transform(sum, sum + layer.inputs, &layer.weights[layer.index(output, tap, 0)], sum, std::plus());
      }
    }
  }
  require_finite(stem.weights, *linear);
  require_finite(stem.bias, *linear);
  if (has_norm) fold(stem, read_norm(*linear).part, *linear);
  stem.activation = activation;
  return stem;
}

Found<Norm> read_trunk_norm(const Node& node, int channels) {
  Found<Norm> found = read_norm(node);
  if (std::ssize(found.part.scale) != channels) refuse(node, fmt::format("a batch norm of {} channels", channels));
  return found;
}

Found<SqueezeExcitation> read_squeeze_excitation(const Node& product, int channels) {
  const int side = product.operand(0).is("Sigmoid") ? 0 : 1;
  const Node& sigmoid = product.operand(side);
  if (!sigmoid.is("Sigmoid")) refuse(product, "a squeeze-and-excitation gate");
  const auto excite = read_layer(sigmoid.operand(0));
  const auto squeeze = read_layer(*excite.input);
  require_shape(excite.part, channels, 1, squeeze.part.outputs, sigmoid.operand(0));
  require_linear(excite.part, sigmoid.operand(0));
  require_shape(squeeze.part, squeeze.part.outputs, 1, channels, *excite.input);
  const Node& gated = read_board_mean(*squeeze.input);
  if (&gated != &product.operand(1 - side)) refuse(product, "a gate on the tensor that it was computed from");
  return {{squeeze.part, excite.part}, &gated};
}

// Whether `branch` is computed from `skip` within the length of one block.
bool branches_from(const Node& branch, const Node& skip, int steps = 16) {
  if (&branch == &skip) return true;
  if (steps == 0 || branch.is("Add") || !branch.has_operand(0)) return false;
  const bool data_is_second = branch.is("Mul") && branch.operand(0).is("Sigmoid");
  return branches_from(branch.operand(data_is_second ? 1 : 0), skip, steps - 1);
}

Found<Block> read_block(const Node& node, int channels) {
  const auto [activation, sum] = read_activation(node);
  if (!sum->is("Add")) refuse(*sum, "the sum that ends a residual block");
  const int side = branches_from(sum->operand(0), sum->operand(1)) ? 0 : 1;
  const Node* branch = &sum->operand(side);
  const Node& skip = sum->operand(1 - side);

  Block block{.activation = activation};
  const auto prepend = [&](auto found) {
    block.branch.emplace(block.branch.begin(), std::move(found.part));
    branch = found.input;
  };
  if (branch->is("Mul") && read_activation(*branch).part == Activation::kNone)
    prepend(read_squeeze_excitation(*branch, channels));
  for (int layer = 0; layer < 2; ++layer) {
    Found<Layer> found = read_layer(*branch);
    require_shape(found.part, channels, 9, channels, *branch);
    if (block.branch.empty()) require_linear(found.part, *branch);
    prepend(std::move(found));
  }
  if (branch != &skip) prepend(read_trunk_norm(*branch, channels));
  if (branch != &skip) refuse(*branch, "the input of the residual block");
  return {std::move(block), &skip};
}

Network read_network(const Graph& graph) {
  const std::vector<const Node*>& outputs = graph.outputs();
  if (outputs.size() != 2 || outputs[0]->is("Sigmoid") == outputs[1]->is("Sigmoid")) {
    throw Error("unsupported layout: expected two outputs, the policy's logits and a value that ends in a Sigmoid");
  }
  const int value = outputs[0]->is("Sigmoid") ? 0 : 1;
  Network network;
  const Node* trunk = &read_policy_head(*outputs[1 - value], network);
  if (&read_value_head(*outputs[value], network) != trunk) refuse(*trunk, "both heads to start");

  const int channels = network.policy.inputs;
  if (channels > kMaxChannels) refuse(*trunk, fmt::format("at most {} channels", kMaxChannels));
  std::optional<Layer> stem = read_stem(*trunk, channels);
  if (!stem && read_activation(*trunk).input->is("BatchNormalization")) {
    Found<Norm> norm = read_trunk_norm(*trunk, channels);
    network.final_norm = std::move(norm.part);
    trunk = norm.input;
  }
  while (!(stem = read_stem(*trunk, channels))) {
    Found<Block> block = read_block(*trunk, channels);
    network.blocks.push_back(std::move(block.part));
    trunk = block.input;
  }
  std::ranges::reverse(network.blocks);
  network.stem = std::move(*stem);
  return network;
}

}  // namespace

Network import_onnx(const std::filesystem::path& file) {
  constexpr std::string_view kRefusal = "cannot load the model {}: {}";
  bool is_readable = false;
  try {
    const Graph graph(file);
    is_readable = true;
    return read_network(graph);
  } catch (const Error& error) {
    if (!is_readable && dynamic_cast<const UnknownLayout*>(&error) == nullptr)
      throw Error(kRefusal, path_text(file), error.what());
    throw UnknownLayout(kRefusal, path_text(file), error.what());
  }
}

}  // namespace tokin::nn
