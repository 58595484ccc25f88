#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

// An ONNX file as a graph in which each node points at its operands, so that nothing depends on names.
namespace tokin::nn::onnx_graph {

constexpr std::uintmax_t kMaxFileBytes = 2'000'000'000;

struct Node {
  // An ONNX operator; "Input" for an input of the graph and "Constant" for every stored tensor.
  std::string op;
  std::string name;
  // Null where an optional operand is left out.
  std::vector<const Node*> operands;
  // Numbers and lists of numbers.
  std::map<std::string, std::vector<double>> attributes;
  // Of constants and inputs.
  std::vector<std::int64_t> shape;
  // Of constants; all finite.
  std::vector<float> values;
  // Higher than its operands'.
  std::size_t order = 0;

  bool is(std::string_view wanted) const { return op == wanted; }
  bool has_operand(std::size_t index) const { return index < operands.size() && operands[index] != nullptr; }
  const Node& operand(std::size_t index) const;
  double attribute(const std::string& key, double fallback) const;
  // Empty if there is no such attribute.
  std::vector<double> list(const std::string& key) const;
  // For messages.
  std::string label() const;
};

// Identity and Cast nodes are dissolved. Throws Error for a damaged file and for operators that no network of ours has.
class Graph {
 public:
  explicit Graph(const std::filesystem::path& file);
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  const std::vector<const Node*>& outputs() const { return outputs_; }

 private:
  std::map<std::string, Node> nodes_;
  std::vector<const Node*> outputs_;
};

}  // namespace tokin::nn::onnx_graph
