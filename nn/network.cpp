#include "nn/network.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "nn/request.h"

namespace tokin::nn {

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
  return wide;
}

const char* name_of(Feature feature) {
  constexpr std::array kNames = {"pre-activation blocks", "squeeze-and-excitation",
                                 "blocks other than two 3x3 convolutions", "several kinds of activation in its trunk"};
  return kNames[static_cast<int>(feature)];
}

std::set<Feature> Network::features() const {
  std::set<Feature> found;
  if (final_norm) found.insert(Feature::kPreActivation);
  if (stem.activation == Activation::kNone) found.insert(Feature::kMixedActivations);
  for (const Block& block : blocks) {
    std::vector<const Layer*> layers;
    for (const Operation& operation : block.branch) {
      std::visit(Overloaded{[&](const Layer& layer) { layers.push_back(&layer); },
                            [&](const Norm&) { found.insert(Feature::kPreActivation); },
                            [&](const SqueezeExcitation&) { found.insert(Feature::kSqueezeExcitation); }},
                 operation);
    }
    if (layers.size() != 2 || layers[0]->taps != stem.taps || layers[1]->taps != stem.taps) {
      found.insert(Feature::kOtherConvolutions);
    } else if (layers[0]->activation != stem.activation || block.activation != stem.activation) {
      found.insert(Feature::kMixedActivations);
    }
  }
  return found;
}

double Network::flops() const {
  std::size_t each_square = static_cast<std::size_t>(channels()) * (stem.inputs + (stem.taps - 1) * kBoardPlanes) +
                            policy.weights.size() + value_features.weights.size();
  for (const Block& block : blocks) {
    for (const Operation& operation : block.branch) {
      if (const auto* layer = std::get_if<Layer>(&operation)) each_square += layer->weights.size();
    }
  }
  return 2 * static_cast<double>(each_square * kSquares + value_hidden.weights.size());
}

std::string Network::summary() const {
  const std::set<Feature> has = features();
  const Activation activation = final_norm ? final_norm->activation : stem.activation;
  return fmt::format("{}x{} {}{}{}{}", blocks.size(), channels(), activation == Activation::kSwish ? "swish" : "relu",
                     has.contains(Feature::kSqueezeExcitation) ? ", squeeze-and-excitation" : "",
                     has.contains(Feature::kPreActivation) ? ", pre-activation" : "",
                     stem.inputs > kBoardPlanes + kBasicFlags ? ", entering-king planes" : "");
}

Network Network::padded(int multiple) const {
  const auto round_up = [=](int count) { return (count + multiple - 1) / multiple * multiple; };
  const auto pad = [&](Layer& layer) { layer = layer.widened(round_up(layer.outputs), round_up(layer.inputs)); };
  const auto pad_inputs = [&](Layer& layer) { layer = layer.widened(layer.outputs, round_up(layer.inputs)); };
  const auto pad_norm = [&](Norm& norm) {
    norm.scale.resize(round_up(channels()));
    norm.shift.resize(round_up(channels()));
  };
  const auto pad_excitation = [&](SqueezeExcitation& both) {
    pad_inputs(both.squeeze);
    both.excite = both.excite.widened(round_up(channels()), both.excite.inputs);
  };

  Network result = *this;
  for (Layer* layer : {&result.stem, &result.policy, &result.value_features, &result.value_hidden}) pad(*layer);
  pad_inputs(result.value_output);
  if (result.final_norm) pad_norm(*result.final_norm);
  for (Block& block : result.blocks) {
    for (Operation& operation : block.branch) std::visit(Overloaded{pad, pad_norm, pad_excitation}, operation);
  }
  return result;
}

}  // namespace tokin::nn
