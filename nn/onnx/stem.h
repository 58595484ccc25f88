#pragma once

#include <optional>

#include "nn/onnx/graph.h"
#include "nn/operations.h"

namespace tokin::nn::onnx_graph {

// If the node is a sum of convolutions of the graph's inputs, with any batch norm and activation after it: all that as
// one 3x3 layer over Features::at().
std::optional<Layer> read_stem(const Node& node);

}  // namespace tokin::nn::onnx_graph
