#include "nn/onnx/stem.h"

#include <algorithm>
#include <functional>

#include "nn/onnx/layers.h"

namespace tokin::nn::onnx_graph {
namespace {

constexpr int kCentreTap = 4;
constexpr int kMaxStemTerms = 8;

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

}  // namespace

std::optional<Layer> read_stem(const Node& node) {
  const auto [activation, linear] = read_activation(node);
  const bool has_norm = linear->is("BatchNormalization");
  const std::vector<const Node*> terms = stem_terms(has_norm ? linear->operand(0) : *linear);
  if (terms.empty()) return std::nullopt;

  const int channels = read_layer(*terms[0]).part.outputs;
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

}  // namespace tokin::nn::onnx_graph
