#include "nn/onnx/import.h"

#include <algorithm>
#include <map>

#include "io/error.h"
#include "io/files.h"
#include "nn/onnx/attention.h"
#include "nn/onnx/layers.h"
#include "nn/onnx/stem.h"

// The graph is read from its outputs back to its inputs, an operation at a time. Then the dimensions are checked
// forwards.
namespace tokin::nn {
namespace {

using namespace onnx_graph;

constexpr int kDeepestNesting = 8;

// The order of a tensor's axes after the batch, which decides what an ONNX operator means.
enum class Form {
  kPlanes,   // channel, file, rank
  kSquares,  // square, channel
  kVector,
};

// The tensor that is to be explained next.
struct Cursor {
  const Node* node;
  Form form;
};

// An operation, and the node that gives its result.
struct Step {
  Operation operation;
  const Node* node;
};
// The last comes first.
using Steps = std::vector<Step>;

// Moves past the nodes that only change the form. Returns false if there are none.
bool skip_change_of_form(Cursor& cursor) {
  const Node& node = *cursor.node;
  const auto reshaped = [](const Node& reshape, std::vector<float> squares) -> const Node& {
    const bool has_shape = reshape.is("Reshape") && reshape.operand(1).values.size() > 1;
    squares.insert(squares.begin(), {0, has_shape ? reshape.operand(1).values[1] : -1});
    return read_reshape(reshape, squares);
  };
  if (cursor.form == Form::kPlanes && node.is("Reshape")) {
    cursor = {&read_transpose(reshaped(node, {9, 9}), {0, 2, 1}), Form::kSquares};
  } else if (cursor.form == Form::kSquares && node.is("Transpose")) {
    cursor = {&reshaped(read_transpose(node, {0, 2, 1}), {kSquares}), Form::kPlanes};
  }
  return cursor.node != &node;
}

bool is_flattening(const Node& node) { return node.is("Flatten") || node.is("Reshape"); }

// A dense layer on flattened planes becomes a layer with a tap for each square.
Found<Layer> read_layer_in_form(const Node& node, Form& form) {
  if (product_of_layer(node)->is("Conv") != (form == Form::kPlanes)) refuse(node, "a layer that mixes the channels");
  if (form == Form::kSquares) return read_layer_of_squares(node);
  Found<Layer> found = read_layer(node);
  if (form == Form::kPlanes || !is_flattening(*found.input)) return found;
  Layer& layer = found.part;
  const Node& planes = read_flatten(*found.input, layer.inputs);
  if (layer.inputs % kSquares != 0) refuse(node, "a dense layer over whole planes");
  for (auto row = layer.weights.begin(); row != layer.weights.end(); row += layer.inputs)
    std::ranges::copy(channels_last({row, row + layer.inputs}), row);
  layer.taps = kSquares;
  layer.inputs /= kSquares;
  form = Form::kPlanes;
  return {std::move(layer), &planes};
}

Step read_step(Cursor& cursor, int depth);

Found<Residual> read_residual(const Cursor& end, int depth) {
  const auto [activation, sum] = read_activation(*end.node);
  if (end.form == Form::kVector) refuse(*sum, "a dense layer");
  if (depth == kDeepestNesting) refuse(*sum, fmt::format("blocks at most {} deep", kDeepestNesting));
  const auto [skip, branch] = std::minmax({&sum->operand(0), &sum->operand(1)},
                                          [](const Node* one, const Node* other) { return one->order < other->order; });
  Residual block{.activation = activation};
  Cursor cursor{branch, end.form};
  while (cursor.node->order > skip->order) {
    if (!skip_change_of_form(cursor)) block.branch.push_back(read_step(cursor, depth + 1).operation);
  }
  if (cursor.node != skip || cursor.form != end.form || block.branch.empty())
    refuse(*cursor.node, "the input of the residual block");
  std::ranges::reverse(block.branch);
  return {std::move(block), skip};
}

// Each kind of operation has one case here.
Step read_step(Cursor& cursor, int depth) {
  const Node& node = *cursor.node;
  const Node& core = *read_activation(node).input;
  const auto take = [&](auto found) {
    cursor.node = found.input;
    return Step{std::move(found.part), &node};
  };
  if (product_of_layer(node) != nullptr) return take(read_layer_in_form(node, cursor.form));
  if (core.is("Add") && !read_added_constant(core)) return take(read_residual(cursor, depth));
  if (cursor.form == Form::kPlanes) {
    if (core.is("BatchNormalization")) return take(read_norm(node));
    if (core.is("Add")) return take(read_square_bias(node));
    if (node.is("Mul") && &core == &node) return take(read_squeeze_excitation(node));
  } else if (cursor.form == Form::kSquares) {
    if (node.is("Div")) return take(read_rms_norm(node));
    if (node.is("Reshape")) return take(read_attention(node));
    if (node.is("Mul") && &core == &node) return take(read_swiglu(node));
  }
  refuse(core, "a layer, a norm or a residual block");
}

// An ONNX graph does not say how many channels an RMS norm gets.
void count_normed_channels(Operation& operation, Dimensions input) {
  if (auto* const norm = std::get_if<RmsNorm>(&operation)) norm->channels = input.channels;
  if (auto* const block = std::get_if<Residual>(&operation)) {
    for (Operation& inner : block->branch) {
      count_normed_channels(inner, input);
      input = result_of(inner, input);
    }
  }
}

// Turns `dimensions` from those of the input into those of the result.
Operations in_order(std::span<Step> steps, Dimensions& dimensions) {
  Operations operations;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    try {
      count_normed_channels(step->operation, dimensions);
      dimensions = result_of(step->operation, dimensions);
    } catch (const Error& error) {
      throw Error("unsupported layout: {} at {}", error.what(), step->node->label());
    }
    operations.push_back(std::move(step->operation));
  }
  return operations;
}

// The policy's last step, with or without a bias in the graph.
Found<SquareBias> read_policy_bias(const Node& output) {
  const auto added = read_added_constant(output);
  if (added && added->part->values.size() != kLabels) refuse(output, fmt::format("a bias of {} numbers", kLabels));
  const Node& planes = read_flatten(added ? *added->input : output, kLabels);
  return {{added ? channels_last(added->part->values) : std::vector<float>(kLabels)}, &planes};
}

// One bias is less work than two.
void merge_policy_biases(Operations& policy, const Node& place) {
  auto* const layer = policy.size() > 1 ? std::get_if<Layer>(&policy[policy.size() - 2]) : nullptr;
  if (layer == nullptr || layer->activation != Activation::kNone) return;
  std::vector<float>& bias = std::get<SquareBias>(policy.back()).bias;
  for (int index = 0; index < kLabels; ++index) bias[index] += layer->bias[index % kPolicyChannels];
  require_finite(bias, place);
  std::ranges::fill(layer->bias, 0.0F);
}

Network read_network(const Node& policy, const Node& value_logit) {
  // From the policy all the way to the stem. The trunk ends where the way from the value joins it.
  auto [policy_bias, policy_planes] = read_policy_bias(policy);
  Steps steps = {{std::move(policy_bias), &policy}};
  std::map<std::pair<const Node*, Form>, std::size_t> steps_after;
  Cursor cursor{policy_planes, Form::kPlanes};
  std::optional<Layer> stem;
  while (!stem) {
    steps_after[{cursor.node, cursor.form}] = steps.size();
    if (cursor.form == Form::kPlanes) stem = read_stem(*cursor.node);
    if (!stem && !skip_change_of_form(cursor)) steps.push_back(read_step(cursor, 0));
  }
  Network network{.inputs = {stem->inputs - kBoardPlanes}};
  steps.push_back({std::move(*stem), cursor.node});

  Steps value_steps;
  for (cursor = {&value_logit, Form::kVector}; !steps_after.contains({cursor.node, cursor.form});) {
    if (!skip_change_of_form(cursor)) value_steps.push_back(read_step(cursor, 0));
  }

  const std::size_t policy_steps = steps_after[{cursor.node, cursor.form}];
  Dimensions trunk = network.inputs.dimensions();
  network.trunk = in_order(std::span(steps).subspan(policy_steps), trunk);
  Dimensions value = trunk;
  network.heads = {in_order(std::span(steps).first(policy_steps), trunk), in_order(value_steps, value)};
  merge_policy_biases(network.heads.policy, policy);
  if (!std::holds_alternative<Layer>(network.heads.value.back()) || value != Dimensions{1, 1})
    refuse(value_logit, "a dense layer with one output");
  return network;
}

Network read_network(const Graph& graph) {
  const std::vector<const Node*>& outputs = graph.outputs();
  if (outputs.size() != 2 || outputs[0]->is("Sigmoid") == outputs[1]->is("Sigmoid")) {
    throw Error("unsupported layout: expected two outputs, the policy's logits and a value that ends in a Sigmoid");
  }
  const int value = outputs[0]->is("Sigmoid") ? 0 : 1;
  return read_network(*outputs[1 - value], outputs[value]->operand(0));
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
