#include "nn/network.h"

#include <fmt/core.h>

#include <algorithm>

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

double Network::flops() const {
  // The flags are the same on every square, so the stem needs only one tap of them.
  std::size_t each_square = static_cast<std::size_t>(channels()) * (stem.inputs + (stem.taps - 1) * kBoardPlanes) +
                            policy.weights.size() + value_features.weights.size();
  for (const Block& block : blocks) each_square += block.first.weights.size() + block.second.weights.size();
  return 2 * static_cast<double>(each_square * kSquares + value_hidden.weights.size());
}

std::string Network::summary() const {
  const Activation activation = blocks.empty() ? stem.activation : blocks[0].first.activation;
  return fmt::format("{}x{} {}{}{}{}", blocks.size(), channels(), activation == Activation::kSwish ? "swish" : "relu",
                     !blocks.empty() && blocks[0].gate ? ", squeeze-and-excitation" : "",
                     final_norm ? ", pre-activation" : "",
                     stem.inputs > kBoardPlanes + kBasicFlags ? ", entering-king planes" : "");
}

Network Network::padded(int multiple) const {
  const auto round_up = [=](int count) { return (count + multiple - 1) / multiple * multiple; };
  const auto pad = [&](Layer& layer) { layer = layer.widened(round_up(layer.outputs), round_up(layer.inputs)); };
  const auto pad_inputs = [&](Layer& layer) { layer = layer.widened(layer.outputs, round_up(layer.inputs)); };
  const auto pad_norm = [&](std::optional<Norm>& norm) {
    if (!norm) return;
    norm->scale.resize(round_up(channels()));
    norm->shift.resize(round_up(channels()));
  };

  Network result = *this;
  for (Layer* layer : {&result.stem, &result.policy, &result.value_features, &result.value_hidden}) pad(*layer);
  pad_inputs(result.value_output);
  pad_norm(result.final_norm);
  for (Block& block : result.blocks) {
    pad_norm(block.norm);
    pad(block.first);
    pad(block.second);
    if (block.gate) {
      pad_inputs(block.gate->squeeze);
      block.gate->excite = block.gate->excite.widened(round_up(channels()), block.gate->excite.inputs);
    }
  }
  return result;
}

}  // namespace tokin::nn
