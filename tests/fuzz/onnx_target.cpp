#include <onnx.pb.h>

#include <cmath>
#include <numeric>

#include "nn/onnx/import.h"
#include "nn/request.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"
#include "tests/support/scratch_folder.h"

// Changed bytes rarely leave a model's lengths right. So an input begins with a list of edits, which are made to the
// parsed model: a count, and kEditBytes for each.
namespace tokin::fuzz {
namespace {

constexpr std::size_t kEditBytes = 4;
constexpr std::size_t kMostEdits = 7;
constexpr std::size_t kWeightsFileBytes = 1024;

// Fills the tensor to its shape, unless that is large.
void fill_tensor(onnx::TensorProto& tensor, float value) {
  const double count = std::accumulate(tensor.dims().begin(), tensor.dims().end(), 1.0, std::multiplies());
  if (!(count >= 0 && count < 20'000)) return;
  const std::vector<float> values(static_cast<std::size_t>(count), value);
  tensor.set_data_type(onnx::TensorProto::FLOAT);
  tensor.mutable_raw_data()->assign(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
}

void edit_graph(onnx::GraphProto& graph, std::string_view edit) {
  constexpr std::array kOperatorNames = {
      "Add",  "BatchNormalization", "Conv",  "Flatten", "Gemm",    "MatMul",   "Mul",     "Relu", "GlobalAveragePool",
      "Cast", "ReduceMean",         "Shape", "Reshape", "Sigmoid", "Identity", "Constant"};
  constexpr std::array<std::int64_t, 12> kSizes = {-1, 0, 1, 2, 3, 27, 57, 62, 81, 119, 4097, 1LL << 40};
  constexpr std::array kValues = {0.0F, -1.0F, 2.0F, 1e-40F, 3e38F, -3e38F};
  if (graph.node().empty() || graph.initializer().empty()) return;
  const auto pick = [&](int byte, std::size_t count) {
    return static_cast<int>(static_cast<unsigned char>(edit[byte]) % count);
  };
  onnx::NodeProto& node = *graph.mutable_node(pick(1, graph.node_size()));
  onnx::TensorProto& tensor = *graph.mutable_initializer(pick(1, graph.initializer_size()));
  const onnx::NodeProto& other = graph.node(pick(3, graph.node_size()));
  const auto operand = [&] {
    const int index = pick(2, node.input_size() + 1);
    return index == node.input_size() ? node.add_input() : node.mutable_input(index);
  };
  switch (pick(0, 8)) {
    case 0:
      return node.set_op_type(kOperatorNames[pick(2, kOperatorNames.size())]);
    case 1:
      *operand() = other.output().empty() ? "" : other.output(0);
      return;
    case 2:
      *operand() = graph.initializer(pick(3, graph.initializer_size())).name();
      return;
    case 3:
      return node.mutable_input()->DeleteSubrange(0, std::min(1, node.input_size()));
    case 4:
      tensor.mutable_dims()->Resize(pick(2, 6), 1);
      return fill_tensor(tensor, 1);
    case 5:
      if (!tensor.dims().empty()) tensor.set_dims(pick(2, tensor.dims_size()), kSizes[pick(3, kSizes.size())]);
      return fill_tensor(tensor, 1);
    case 6:
      return fill_tensor(tensor, kValues[pick(2, kValues.size())]);
    default:
      tensor.set_data_location(onnx::TensorProto::EXTERNAL);
      for (const auto& [key, value] : {std::pair("location", std::string("weights")),
                                       {"offset", std::to_string(8 * pick(2, 256))},
                                       {"length", std::to_string(4 * pick(3, 256))}}) {
        onnx::StringStringEntryProto& entry = *tensor.add_external_data();
        entry.set_key(key);
        entry.set_value(value);
      }
  }
}

void check_numbers(const std::vector<float>& numbers, std::size_t count) {
  require(numbers.size() == count, "a tensor has the size of its layer");
  require(std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); }), "weights are finite");
}

void check_layer(const nn::Layer& layer) {
  require(layer.outputs > 0 && layer.inputs > 0, "a layer has channels");
  check_numbers(layer.weights, layer.index(layer.outputs, 0, 0));
  check_numbers(layer.bias, layer.outputs);
}

void check_operations(const nn::Operations& operations) {
  const auto check_layers = [](const auto&... layers) { (check_layer(layers), ...); };
  for (const nn::Operation& operation : operations) {
    std::visit(
        nn::Overloaded{[](const nn::Layer& layer) { check_layer(layer); },
                       [](const nn::Norm& norm) {
                         check_numbers(norm.scale, norm.shift.size());
                         check_numbers(norm.shift, norm.scale.size());
                       },
                       [](const nn::SquareBias& bias) { check_numbers(bias.bias, nn::kSquares * bias.channels()); },
                       [&](const nn::SqueezeExcitation& both) { check_layers(both.squeeze, both.excite); },
                       [&](const nn::Attention& all) { check_layers(all.queries, all.keys, all.values); },
                       [&](const nn::SwiGlu& both) { check_layers(both.gate, both.up); },
                       [](const nn::Residual& block) { check_operations(block.branch); }, [](const auto&) {}},
        operation);
  }
}

// What the back ends rely on.
void check_network(const nn::Network& network) {
  for (const nn::Operations* part : {&network.trunk, &network.heads.policy, &network.heads.value})
    check_operations(*part);
  const nn::Dimensions trunk = result_of(network.trunk, network.inputs.dimensions());
  require(network.stem().taps == 9, "the stem is 3x3");
  require(result_of(network.heads.policy, trunk) == nn::Dimensions{nn::kSquares, nn::kPolicyChannels},
          "the policy has its labels");
  require(result_of(network.heads.value, trunk) == nn::Dimensions{1, 1}, "the value is one number");
}

bool check_model(std::string_view bytes) {
  static const test::ScratchFolder folder;
  static const auto weights = folder.write("weights", std::string(kWeightsFileBytes, '<'));
  const std::size_t edits = bytes.empty() ? 0 : static_cast<unsigned char>(bytes[0]) % (kMostEdits + 1);
  if (bytes.size() < 1 + kMostEdits * kEditBytes) return false;
  std::string file(bytes.substr(1 + kMostEdits * kEditBytes));
  if (onnx::ModelProto model; edits > 0 && model.ParseFromString(file)) {
    for (std::size_t edit = 0; edit < edits; ++edit)
      edit_graph(*model.mutable_graph(), bytes.substr(1 + edit * kEditBytes));
    file = model.SerializeAsString();
  }
  const auto network = accepted([&] { return nn::import_onnx(folder.write("model.onnx", file)); });
  if (network) check_network(*network);
  return network.has_value();
}

// A network of one channel, with names of one letter, so that most changed bytes still mean something.
class TinyModel {
 public:
  enum Style { kPlain, kGatedSwish, kPreActivation };

  explicit TinyModel(Style style) : style_(style) {
    for (const char* name : {"0", "1"}) graph_.add_input()->set_name(name);
    std::string trunk =
        node("Add", {convolution("0", 1, nn::kBoardPlanes, 1), convolution("1", 1, nn::kBasicFlags, 1)});
    trunk = style == kPreActivation ? normed(block(trunk)) : block(normed(trunk));
    graph_.add_output()->set_name(node("Flatten", {convolution(trunk, nn::kPolicyChannels, 1, 1)}));
    const std::string planes = normed(convolution(trunk, 1, 1, 1));
    const std::string row = style == kPlain ? node("Flatten", {planes}) : node("Reshape", {planes, tensor({2}, -1)});
    const std::string hidden = node("Add", {node("MatMul", {row, tensor({nn::kSquares, 1})}), tensor({1})});
    graph_.add_output()->set_name(node("Sigmoid", {node("Gemm", {activated(hidden), tensor({1, 1}), tensor({1})})}));
  }

  std::string bytes() const { return model_.SerializeAsString(); }

 private:
  std::string node(const char* op, const std::vector<std::string>& operands) {
    onnx::NodeProto& proto = *graph_.add_node();
    proto.set_op_type(op);
    for (const std::string& operand : operands) proto.add_input(operand);
    return *proto.add_output() = ++name_;
  }

  // Of the latest node.
  void attribute(const char* name, const std::vector<int>& numbers) {
    onnx::AttributeProto& proto = *graph_.mutable_node()->rbegin()->add_attribute();
    proto.set_name(name);
    for (const int number : numbers) proto.add_ints(number);
  }

  std::string tensor(const std::vector<int>& shape, float value = 1) {
    onnx::TensorProto& proto = *graph_.add_initializer();
    for (const int size : shape) proto.add_dims(size);
    fill_tensor(proto, value);
    return *proto.mutable_name() = ++name_;
  }

  std::string convolution(const std::string& input, int outputs, int inputs, int size) {
    std::string name = node("Conv", {input, tensor({outputs, inputs, size, size})});
    if (size == 3) attribute("pads", {1, 1, 1, 1});
    return name;
  }

  std::string activated(const std::string& input) {
    return style_ == kGatedSwish ? node("Mul", {input, node("Sigmoid", {input})}) : node("Relu", {input});
  }

  std::string normed(const std::string& input) {
    return activated(node("BatchNormalization", {input, tensor({1}), tensor({1}), tensor({1}), tensor({1})}));
  }

  std::string block(const std::string& skip) {
    std::string branch =
        convolution(normed(convolution(style_ == kPreActivation ? normed(skip) : skip, 1, 1, 3)), 1, 1, 3);
    if (style_ == kGatedSwish) {
      const std::string means = node("ReduceMean", {branch});
      attribute("axes", {2, 3});
      branch = node("Mul", {branch, node("Sigmoid", {convolution(activated(convolution(means, 1, 1, 1)), 1, 1, 1)})});
    }
    const std::string sum = node("Add", {node("Identity", {branch}), skip});
    return style_ == kPreActivation ? sum : activated(sum);
  }

  Style style_;
  onnx::ModelProto model_;
  onnx::GraphProto& graph_ = *model_.mutable_graph();
  char name_ = '1';
};

std::vector<std::string> model_seeds() {
  std::vector<std::string> seeds;
  for (const auto style : {TinyModel::kPlain, TinyModel::kGatedSwish, TinyModel::kPreActivation}) {
    // Edits that change little: each fills a tensor with 2.
    for (const char edits : {'\0', '\1', '\3'}) {
      std::string& seed = seeds.emplace_back(1, edits);
      for (std::size_t edit = 0; edit < kMostEdits; ++edit) seed += {6, static_cast<char>(edit), 2, 0};
      seed += TinyModel(style).bytes();
    }
  }
  return seeds;
}

}  // namespace

Target onnx_target() { return {"onnx", check_model, model_seeds}; }

}  // namespace tokin::fuzz
