#include "nn/operations.h"

#include <algorithm>

#include "io/error.h"

namespace tokin::nn {
namespace {

void require_input(std::string_view name, Dimensions input, Dimensions wanted) {
  if (input.squares != wanted.squares) throw Error("a {} for {} squares gets {}", name, wanted.squares, input.squares);
  if (input.channels != wanted.channels)
    throw Error("a {} for {} channels gets {}", name, wanted.channels, input.channels);
}

Dimensions result_of_layer(const Layer& layer, Dimensions input) {
  require_input(Layer::kName, input, {layer.taps == 1 ? input.squares : kSquares, layer.inputs});
  return {layer.taps == kSquares ? 1 : input.squares, layer.outputs};
}

// For layers that work side by side, each on one square at a time.
Dimensions common_result(std::string_view name, std::initializer_list<const Layer*> layers, Dimensions input) {
  const Dimensions result = {kSquares, (*layers.begin())->outputs};
  for (const Layer* layer : layers) {
    if (layer->taps != 1 || result_of_layer(*layer, input) != result) throw Error("the layers of a {} differ", name);
  }
  return result;
}

}  // namespace

Layer Layer::zeros(int outputs, int taps, int inputs) {
  return {outputs, taps, inputs, std::vector<float>(static_cast<std::size_t>(outputs) * taps * inputs),
          std::vector<float>(outputs)};
}

Layer Layer::widened(int new_outputs, int new_inputs) const {
  Layer wide = zeros(new_outputs, taps, new_inputs);
  wide.activation = activation;
  std::ranges::copy(bias, wide.bias.begin());
  for (int output = 0; output < outputs; ++output) {
    for (int tap = 0; tap < taps; ++tap) {
      std::copy_n(&weights[index(output, tap, 0)], inputs, &wide.weights[wide.index(output, tap, 0)]);
    }
  }
  if (quantization) {
    wide.quantization = quantization;
    wide.quantization->input_scales.resize(new_inputs, 1);
    wide.quantization->output_scales.resize(new_outputs, 1);
  }
  return wide;
}

SquareBias SquareBias::widened(int new_channels) const {
  SquareBias wide{std::vector<float>(kSquares * new_channels), activation};
  for (int square = 0; square < kSquares; ++square)
    std::copy_n(&bias[square * channels()], channels(), &wide.bias[square * new_channels]);
  return wide;
}

float Attention::angle(int square, int head, int pair) const {
  const int file = square / 9;
  const int rank = square % 9;
  return file_frequencies[head * kPairs + pair] * static_cast<float>(file) +
         rank_frequencies[head * kPairs + pair] * static_cast<float>(rank);
}

std::string_view name_of(const Operation& operation) {
  return std::visit([]<class Kind>(const Kind&) { return Kind::kName; }, operation);
}

Activation activation_of(const Operation& operation) {
  return std::visit(
      [](const auto& kind) {
        if constexpr (requires { kind.activation; }) return kind.activation;
        return Activation::kNone;
      },
      operation);
}

void for_each_operation(const Operations& operations, const std::function<void(const Operation&)>& visit) {
  for (const Operation& operation : operations) {
    if (const auto* block = std::get_if<Residual>(&operation)) for_each_operation(block->branch, visit);
    visit(operation);
  }
}

Dimensions result_of(const Operation& operation, Dimensions input) {
  const auto unchanged = [&](int squares, std::size_t channels) {
    require_input(name_of(operation), input, {squares, static_cast<int>(channels)});
    return input;
  };
  return std::visit(Overloaded{[&](const Layer& layer) { return result_of_layer(layer, input); },
                               [&](const Norm& norm) { return unchanged(input.squares, norm.scale.size()); },
                               [&](const RmsNorm&) { return input; },
                               [&](const SquareBias& bias) { return unchanged(kSquares, bias.channels()); },
                               [&](const SqueezeExcitation& both) {
                                 const Dimensions squeezed = result_of_layer(both.squeeze, {1, input.channels});
                                 return unchanged(kSquares, result_of_layer(both.excite, squeezed).channels);
                               },
                               [&](const Attention& all) {
                                 return common_result(Attention::kName, {&all.queries, &all.keys, &all.values}, input);
                               },
                               [&](const SwiGlu& both) {
                                 return common_result(SwiGlu::kName, {&both.gate, &both.up}, input);
                               },
                               [&](const Residual& block) {
                                 const Dimensions branch = result_of(block.branch, input);
                                 if (branch != input) {
                                   throw Error("a block's branch turns {}x{} numbers into {}x{}", input.squares,
                                               input.channels, branch.squares, branch.channels);
                                 }
                                 return input;
                               }},
                    operation);
}

Dimensions result_of(const Operations& operations, Dimensions input) {
  for (const Operation& operation : operations) input = result_of(operation, input);
  return input;
}

double multiplications_of(const Operations& operations, Dimensions input) {
  double sum = 0;
  for (const Operation& operation : operations) {
    const Dimensions result = result_of(operation, input);
    const auto of_layer = [&](const Layer& layer) {
      return static_cast<double>(layer.weights.size()) * result.squares;
    };
    sum += std::visit(
        Overloaded{of_layer,
                   [&](const Attention& all) { return 3 * of_layer(all.values) + 2.0 * kSquares * result.size(); },
                   [&](const SwiGlu& both) { return 2 * of_layer(both.up); },
                   [&](const Residual& block) { return multiplications_of(block.branch, input); },
                   [](const auto&) { return 0.0; }},
        operation);
    input = result;
  }
  return sum;
}

void pad(Operations& operations, int multiple) {
  const auto round_up = [=](auto count) { return static_cast<int>((count + multiple - 1) / multiple * multiple); };
  const auto pad_layers = [&](auto&... layers) {
    ((layers = layers.widened(round_up(layers.outputs), round_up(layers.inputs))), ...);
  };
  for (Operation& operation : operations) {
    std::visit(Overloaded{[&](Layer& layer) { pad_layers(layer); },
                          [&](Norm& norm) {
                            norm.scale.resize(round_up(norm.scale.size()));
                            norm.shift.resize(norm.scale.size());
                          },
                          [&](SquareBias& bias) { bias = bias.widened(round_up(bias.channels())); },
                          [&](SqueezeExcitation& both) { pad_layers(both.squeeze, both.excite); },
                          [&](Attention& all) { pad_layers(all.queries, all.keys, all.values); },
                          [&](SwiGlu& both) { pad_layers(both.gate, both.up); },
                          [&](Residual& block) { pad(block.branch, multiple); }, [](auto&) {}},
               operation);
  }
}

}  // namespace tokin::nn
