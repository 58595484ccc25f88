#pragma once

#include <cmath>
#include <random>

#include "nn/network.h"
#include "nn/request.h"

namespace tokin::test {

struct Layout {
  int blocks = 2;
  int channels = 32;
  nn::Activation activation = nn::Activation::kRelu;
  bool gated = false;
  bool pre_activation = false;
  int flags = nn::kBasicFlags;
};

// Scaled so that activations stay near 1 and outputs differ clearly between positions.
inline nn::Network random_network(const Layout& layout) {
  using nn::Activation;
  std::mt19937 random(1);
  const auto numbers = [&](std::size_t count, float mean, float spread) {
    std::uniform_real_distribution<float> distribution(mean - spread, mean + spread);
    std::vector<float> values(count);
    for (float& value : values) value = distribution(random);
    return values;
  };
  const auto layer = [&](int outputs, int taps, int inputs, Activation activation) {
    const float spread = std::sqrt(3.0F / static_cast<float>(taps * inputs));
    return nn::Layer{outputs,   taps, inputs, numbers(outputs * taps * inputs, 0, spread), numbers(outputs, 0, 0.2F),
                     activation};
  };
  const int channels = layout.channels;
  const Activation inner = layout.activation;
  const Activation outer = layout.pre_activation ? Activation::kNone : inner;
  const auto norm = [&] { return nn::Norm{numbers(channels, 1, 0.3F), numbers(channels, 0, 0.3F), inner}; };

  nn::Network network;
  nn::Layer& stem = network.stem = layer(channels, 9, nn::kBoardPlanes + layout.flags, outer);
  for (std::size_t index = 0; index < stem.weights.size(); ++index) {
    if (index % stem.inputs >= nn::kBoardPlanes && index / stem.inputs % stem.taps != 4) stem.weights[index] = 0;
  }
  for (int index = 0; index < layout.blocks; ++index) {
    std::vector<nn::Operation>& branch = network.blocks.emplace_back(nn::Block{.activation = outer}).branch;
    if (layout.pre_activation) branch.emplace_back(norm());
    branch.emplace_back(layer(channels, 9, channels, inner));
    branch.emplace_back(layer(channels, 9, channels, layout.gated ? inner : Activation::kNone));
    if (layout.gated)
      branch.emplace_back(
          nn::SqueezeExcitation{layer(5, 1, channels, inner), layer(channels, 1, 5, Activation::kNone)});
  }
  if (layout.pre_activation) network.final_norm = norm();
  network.policy = layer(nn::kPolicyChannels, 1, channels, Activation::kNone);
  network.policy.bias.assign(nn::kPolicyChannels, 0);
  network.policy_bias = numbers(nn::kLabels, 0, 0.2F);
  network.value_features = layer(nn::kPolicyChannels, 1, channels, inner);
  network.value_hidden = layer(48, nn::kSquares, nn::kPolicyChannels, inner);
  network.value_output = layer(1, 1, 48, Activation::kNone);
  return network;
}

}  // namespace tokin::test
