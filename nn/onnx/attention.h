#pragma once

#include "nn/onnx/layers.h"

// Readers, like those of layers.h, for the operations on tensors that are [batch][square][channel]. They expect the
// nodes that the trainer exports.
namespace tokin::nn::onnx_graph {

// A MatMul with any bias and activation after it.
Found<Layer> read_layer_of_squares(const Node& node);

// Without its count of channels.
Found<RmsNorm> read_rms_norm(const Node& quotient);

// From the Reshape that joins the heads.
Found<Attention> read_attention(const Node& reshape);

Found<SwiGlu> read_swiglu(const Node& product);

}  // namespace tokin::nn::onnx_graph
