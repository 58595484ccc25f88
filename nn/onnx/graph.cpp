#include "nn/onnx/graph.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <onnx.pb.h>

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cstring>
#include <fstream>
#include <utility>

#include "io/text.h"
#include "nn/network.h"

namespace tokin::nn::onnx_graph {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxNodes = 100'000;
constexpr double kMaxWeights = 500'000'000;

// The last five only ever compute the shape that a Reshape flattens to.
constexpr auto kOperators = std::to_array<std::string_view>({"Add",        "BatchNormalization",
                                                             "Constant",   "Conv",
                                                             "Cos",        "Div",
                                                             "Flatten",    "Gather",
                                                             "Gemm",       "GlobalAveragePool",
                                                             "MatMul",     "Mul",
                                                             "ReduceMean", "Relu",
                                                             "Reshape",    "Sigmoid",
                                                             "Sin",        "Softmax",
                                                             "Sqrt",       "Transpose",
                                                             "Concat",     "Shape",
                                                             "Slice",      "Squeeze",
                                                             "Unsqueeze"});

std::uintmax_t checked_size(const fs::path& file) {
  std::error_code failure;
  const std::uintmax_t size = fs::file_size(file, failure);
  if (failure) throw Error("{}", failure.message());
  if (size > kMaxFileBytes) throw Error("it has {} bytes, and the limit is {}", size, kMaxFileBytes);
  return size;
}

// Feeds the parser, and stops if the messages outgrow the file: two bytes can make a node of hundreds.
class ModelStream : public google::protobuf::io::CopyingInputStream {
 public:
  ModelStream(const fs::path& file, const google::protobuf::Arena& arena)
      : stream_(file, std::ios::binary), arena_(arena) {
    if (!stream_) throw Error("it cannot be read");
  }

  bool has_outgrown_file() const {
    constexpr std::uint64_t kAllowance = 64 << 20;
    constexpr std::uint64_t kMostGrowth = 8;
    return arena_.SpaceAllocated() > kAllowance + kMostGrowth * bytes_read_;
  }

  int Read(void* buffer, int size) override {
    if (has_outgrown_file() || stream_.read(static_cast<char*>(buffer), size).bad()) return -1;
    bytes_read_ += stream_.gcount();
    return static_cast<int>(stream_.gcount());
  }

 private:
  std::ifstream stream_;
  const google::protobuf::Arena& arena_;
  std::uint64_t bytes_read_ = 0;
};

const onnx::GraphProto& parse_graph(const fs::path& file, google::protobuf::Arena& arena) {
  checked_size(file);
  ModelStream stream(file, arena);
  google::protobuf::io::CopyingInputStreamAdaptor blocks(&stream);
  auto* model = onnx::ModelProto::default_instance().New(&arena);
  const bool is_parsed = model->ParseFromZeroCopyStream(&blocks);
  if (stream.has_outgrown_file()) throw Error("it has far more parts than a network of its size");
  if (!is_parsed || !model->has_graph()) throw Error("it is truncated, or not an ONNX file");
  return model->graph();
}

bool passes_floats_through(const onnx::NodeProto& proto) {
  if (proto.input_size() != 1 || proto.input(0).empty()) return false;
  const auto to_float = [](const onnx::AttributeProto& attribute) {
    return attribute.name() == "to" &&
           (attribute.i() == onnx::TensorProto::FLOAT || attribute.i() == onnx::TensorProto::FLOAT16);
  };
  return proto.op_type() == "Identity" ||
         (proto.op_type() == "Cast" && std::ranges::any_of(proto.attribute(), to_float));
}

double numbers_in_shape(const onnx::TensorProto& tensor) {
  double count = 1;
  // Cut off, so that no product is infinite.
  for (const std::int64_t size : tensor.dims())
    count = std::min(count * std::max(static_cast<double>(size), 0.0), 1e30);
  return count;
}

// Each node after its operands. ONNX asks for that order, but ONNX Runtime's FP16 converter does not keep to it.
std::vector<const onnx::NodeProto*> in_order_of_use(const onnx::GraphProto& graph) {
  if (graph.node_size() > kMaxNodes) throw Error("it has more than {} nodes", kMaxNodes);
  std::map<std::string_view, std::vector<const onnx::NodeProto*>> consumers;
  for (const onnx::NodeProto& node : graph.node()) {
    if (!node.output().empty() && !node.output(0).empty()) consumers.try_emplace(node.output(0));
  }
  std::vector<const onnx::NodeProto*> ordered;
  std::map<const onnx::NodeProto*, int> operands_lacking;
  for (const onnx::NodeProto& node : graph.node()) {
    if (node.output().empty()) continue;
    for (const std::string& operand : node.input()) {
      if (const auto found = consumers.find(operand); found != consumers.end()) {
        found->second.push_back(&node);
        ++operands_lacking[&node];
      }
    }
    if (operands_lacking[&node] == 0) ordered.push_back(&node);
  }
  for (std::size_t next = 0; next < ordered.size(); ++next) {
    for (const onnx::NodeProto* consumer : std::exchange(consumers[ordered[next]->output(0)], {})) {
      if (--operands_lacking[consumer] == 0) ordered.push_back(consumer);
    }
  }
  if (ordered.size() != operands_lacking.size()) throw Error("its nodes form a cycle");
  return ordered;
}

// Goes by the shapes, before any weights are read. Tensors may share the bytes of a weights file, and layers may share
// a tensor, so the size of the files does not bound that of the network.
void check_size(const onnx::GraphProto& graph, const std::vector<const onnx::NodeProto*>& nodes) {
  std::map<std::string_view, double> sizes;
  double stored = 0;
  double used = 0;
  for (const auto& tensor : graph.initializer()) stored += sizes[tensor.name()] = numbers_in_shape(tensor);
  for (const onnx::NodeProto* const next : nodes) {
    const onnx::NodeProto& node = *next;
    for (const auto& attribute : node.attribute()) {
      if (attribute.has_t()) stored += sizes[node.output(0)] = numbers_in_shape(attribute.t());
    }
    double operands = 0;
    for (const std::string& operand : node.input()) operands += sizes[operand];
    if (passes_floats_through(node)) {
      sizes[node.output(0)] = operands;
    } else {
      used += operands;
    }
  }
  if (std::max(stored, used) > kMaxWeights) throw Error("it has more than {:.0f} weights", kMaxWeights);
}

// PyTorch's newer exporter keeps the weights in a second file by default.
std::string read_external(const onnx::TensorProto& tensor, const fs::path& folder) {
  std::map<std::string, std::string> fields;
  for (const auto& entry : tensor.external_data()) fields[entry.key()] = entry.value();
  const std::string& location = fields["location"];
  try {
    const fs::path file = std::u8string(location.begin(), location.end());
    if (file != file.filename()) throw Error("it must lie beside the model");
    const std::uintmax_t size = checked_size(folder / file);
    const std::uintmax_t offset = parse_integer<std::uintmax_t>(fields["offset"]).value_or(0);
    const std::uintmax_t length = parse_integer<std::uintmax_t>(fields["length"]).value_or(size - offset);
    if (offset > size || length > size - offset) throw Error("it is truncated at byte {}", size);
    if (static_cast<double>(length) > sizeof(std::int64_t) * numbers_in_shape(tensor)) {
      throw Error("tensor {} has {} bytes, too many for its shape", in_quotes(tensor.name()), length);
    }
    std::string bytes(length, '\0');
    std::ifstream stream(folder / file, std::ios::binary);
    stream.seekg(static_cast<std::streamoff>(offset));
    if (!stream.read(bytes.data(), std::ssize(bytes))) throw Error("it cannot be read");
    return bytes;
  } catch (const Error& error) {
    throw Error("weights file {}: {}", in_quotes(location), error.what());
  }
}

float half_to_float(std::uint16_t bits) { return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(bits)); }

// A tensor's numbers are either little-endian bytes or a typed list.
template <class Stored, class List>
std::vector<float> to_floats(const std::string& bytes, const List& list) {
  static_assert(std::endian::native == std::endian::little);
  std::vector<Stored> stored(list.begin(), list.end());
  if (bytes.size() >= sizeof(Stored)) {
    stored.resize(bytes.size() / sizeof(Stored));
    std::memcpy(stored.data(), bytes.data(), stored.size() * sizeof(Stored));
  }
  std::vector<float> values(stored.size());
  std::ranges::transform(stored, values.begin(), [](Stored number) {
    if constexpr (std::is_same_v<Stored, std::uint16_t>) return half_to_float(number);
    return static_cast<float>(number);
  });
  return values;
}

std::vector<float> tensor_values(const onnx::TensorProto& tensor, const std::string& bytes) {
  switch (tensor.data_type()) {
    case onnx::TensorProto::FLOAT:
      return to_floats<float>(bytes, tensor.float_data());
    case onnx::TensorProto::FLOAT16:
      return to_floats<std::uint16_t>(bytes, tensor.int32_data());
    case onnx::TensorProto::INT64:
      return to_floats<std::int64_t>(bytes, tensor.int64_data());
    default:
      throw UnknownLayout("tensor {} has ONNX data type {}; weights must be FP32 or FP16", in_quotes(tensor.name()),
                          tensor.data_type());
  }
}

void read_tensor(const onnx::TensorProto& tensor, const fs::path& folder, Node& node) {
  node.shape.assign(tensor.dims().begin(), tensor.dims().end());
  node.values = tensor.data_location() == onnx::TensorProto::EXTERNAL
                    ? tensor_values(tensor, read_external(tensor, folder))
                    : tensor_values(tensor, tensor.raw_data());
  const double count = numbers_in_shape(tensor);
  if (count != static_cast<double>(node.values.size())) {
    throw Error("tensor {} has {} numbers, and its shape needs {}", in_quotes(node.name), node.values.size(), count);
  }
  if (!std::ranges::all_of(node.values, [](float value) { return std::isfinite(value); })) {
    throw Error("tensor {} holds a NaN or an infinity", in_quotes(node.name));
  }
}

void read_attributes(const onnx::NodeProto& proto, const fs::path& folder, Node& node) {
  for (const onnx::AttributeProto& attribute : proto.attribute()) {
    std::vector<double> numbers(attribute.ints().begin(), attribute.ints().end());
    if (attribute.has_i()) numbers.push_back(static_cast<double>(attribute.i()));
    if (attribute.has_f()) numbers.push_back(attribute.f());
    if (attribute.has_t()) read_tensor(attribute.t(), folder, node);
    if (attribute.name() == "auto_pad" && attribute.s().starts_with("SAME")) node.attributes["same_padding"] = {1};
    if (!numbers.empty()) node.attributes[attribute.name()] = numbers;
  }
}

}  // namespace

const Node& Node::operand(std::size_t index) const {
  if (!has_operand(index)) throw Error("{} lacks operand {}", label(), index + 1);
  return *operands[index];
}

double Node::attribute(const std::string& key, double fallback) const {
  const auto found = attributes.find(key);
  return found == attributes.end() ? fallback : found->second[0];
}

std::vector<double> Node::list(const std::string& key) const {
  const auto found = attributes.find(key);
  return found == attributes.end() ? std::vector<double>() : found->second;
}

std::string Node::label() const { return fmt::format("{} {}", printable(op), in_quotes(name)); }

Graph::Graph(const fs::path& file) {
  google::protobuf::Arena arena;
  const onnx::GraphProto& graph = parse_graph(file, arena);
  const std::vector<const onnx::NodeProto*> ordered = in_order_of_use(graph);
  check_size(graph, ordered);
  for (const onnx::NodeProto* node : ordered) {
    if (passes_floats_through(*node) || std::ranges::count(kOperators, node->op_type()) > 0) continue;
    throw UnknownLayout("unsupported operator {}", Node{node->op_type(), node->output(0)}.label());
  }

  std::map<std::string, const Node*> producers;
  const auto define = [&](const std::string& name, const Node* node) {
    if (!producers.emplace(name, node).second) throw Error("tensor {} is defined twice", in_quotes(name));
  };
  const auto add = [&](const std::string& name, const std::string& op) -> Node& {
    Node& node = nodes_.try_emplace(name, Node{op, name}).first->second;
    node.order = nodes_.size();
    define(name, &node);
    return node;
  };
  const auto producer = [&](const std::string& name) {
    if (!producers.contains(name)) throw Error("nothing defines tensor {}", in_quotes(name));
    return producers[name];
  };

  for (const auto& tensor : graph.initializer())
    read_tensor(tensor, file.parent_path(), add(tensor.name(), "Constant"));
  for (const auto& input : graph.input()) {
    if (producers.contains(input.name())) continue;  // Old exporters list the weights as inputs too.
    Node& node = add(input.name(), "Input");
    for (const auto& size : input.type().tensor_type().shape().dim()) node.shape.push_back(size.dim_value());
  }
  for (const onnx::NodeProto* const next : ordered) {
    const onnx::NodeProto& proto = *next;
    std::vector<const Node*> operands;
    for (const std::string& name : proto.input()) operands.push_back(name.empty() ? nullptr : producer(name));
    if (passes_floats_through(proto)) {
      define(proto.output(0), operands[0]);
      continue;
    }
    Node& node = add(proto.output(0), proto.op_type());
    node.operands = operands;
    read_attributes(proto, file.parent_path(), node);
  }
  for (const auto& output : graph.output()) outputs_.push_back(producer(output.name()));
}

}  // namespace tokin::nn::onnx_graph
