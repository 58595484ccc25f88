#pragma once

#include <cmath>
#include <random>

#include "nn/network.h"

namespace tokin::test {

// Operations with random weights, scaled so that activations stay near 1 and outputs differ clearly between positions.
class RandomOperations {
 public:
  using Activation = nn::Activation;

  std::vector<float> numbers(std::size_t count, float mean, float spread) {
    std::uniform_real_distribution<float> distribution(mean - spread, mean + spread);
    std::vector<float> values(count);
    for (float& value : values) value = distribution(random_);
    return values;
  }

  nn::Layer layer(int outputs, int taps, int inputs, Activation activation = Activation::kNone, float bias = 0.2F) {
    const float spread = std::sqrt(3.0F / static_cast<float>(taps * inputs));
    return {outputs, taps, inputs, numbers(outputs * taps * inputs, 0, spread), numbers(outputs, 0, bias), activation};
  }
  nn::Layer unbiased(int outputs, int inputs, Activation activation = Activation::kNone) {
    return layer(outputs, 1, inputs, activation, 0);
  }

  nn::Layer stem(int channels, int flags, Activation activation) {
    nn::Layer stem = layer(channels, 9, nn::kBoardPlanes + flags, activation);
    for (std::size_t index = 0; index < stem.weights.size(); ++index) {
      if (index % stem.inputs >= nn::kBoardPlanes && index / stem.inputs % stem.taps != 4) stem.weights[index] = 0;
    }
    return stem;
  }

  nn::Norm norm(int channels, Activation activation) {
    return {numbers(channels, 1, 0.3F), numbers(channels, 0, 0.3F), activation};
  }
  nn::SquareBias square_bias(int channels, Activation activation) {
    return {numbers(nn::kSquares * channels, 0, 0.2F), activation};
  }
  nn::SqueezeExcitation excitation(int channels, Activation activation) {
    return {layer(5, 1, channels, activation), layer(channels, 1, 5)};
  }
  nn::SwiGlu swiglu(int outputs, int inputs) {
    return {unbiased(outputs, inputs, Activation::kSwish), unbiased(outputs, inputs)};
  }

  nn::Attention attention(int heads, int inputs) {
    const int inner = heads * nn::Attention::kHeadChannels;
    nn::Attention all{unbiased(inner, inputs), unbiased(inner, inputs), unbiased(inner, inputs),
                      numbers(inner / 2, 0, 1), numbers(inner / 2, 0, 1)};
    // So that each square attends to a few others, and a wrong one shows.
    for (float& weight : all.queries.weights) weight *= 2;
    return all;
  }

  nn::Heads heads(int channels, Activation activation) {
    constexpr int kFeatures = nn::kPolicyChannels;
    return {
        {unbiased(nn::kPolicyChannels, channels), square_bias(nn::kPolicyChannels, Activation::kNone)},
        {layer(kFeatures, 1, channels, activation), layer(48, nn::kSquares, kFeatures, activation), layer(1, 1, 48)}};
  }

 private:
  std::mt19937 random_{1};
};

struct Layout {
  int blocks = 2;
  int channels = 32;
  nn::Activation activation = nn::Activation::kRelu;
  bool gated = false;
  bool pre_activation = false;
  int flags = nn::kBasicFlags;
};

// Of one of dlshogi's families.
inline nn::Network random_network(const Layout& layout) {
  using nn::Activation;
  RandomOperations random;
  const int channels = layout.channels;
  const Activation inner = layout.activation;
  const Activation outer = layout.pre_activation ? Activation::kNone : inner;
  nn::Network network{{layout.flags}, {random.stem(channels, layout.flags, outer)}};
  for (int index = 0; index < layout.blocks; ++index) {
    nn::Operations branch;
    if (layout.pre_activation) branch.emplace_back(random.norm(channels, inner));
    branch.emplace_back(random.layer(channels, 9, channels, inner));
    branch.emplace_back(random.layer(channels, 9, channels, layout.gated ? inner : Activation::kNone));
    if (layout.gated) branch.emplace_back(random.excitation(channels, inner));
    network.trunk.emplace_back(nn::Residual{branch, outer});
  }
  if (layout.pre_activation) network.trunk.emplace_back(random.norm(channels, inner));
  network.heads = random.heads(channels, inner);
  return network;
}

struct AttentionLayout {
  int blocks = 2;
  int channels = 64;
  int heads = 2;
  int hidden = 96;
};

// As the trainer makes them.
inline nn::Network random_attention_network(const AttentionLayout& layout) {
  using nn::Activation;
  RandomOperations random;
  const int channels = layout.channels;
  const nn::RmsNorm norm{channels, 1e-6F};
  nn::Network network{{nn::kEnteringKingFlags},
                      {random.stem(channels, nn::kEnteringKingFlags, Activation::kNone),
                       random.square_bias(channels, Activation::kSwish)}};
  for (int index = 0; index < layout.blocks; ++index) {
    network.trunk.emplace_back(nn::Residual{{norm, random.attention(layout.heads, channels),
                                             random.unbiased(channels, layout.heads * nn::Attention::kHeadChannels)}});
    network.trunk.emplace_back(
        nn::Residual{{norm, random.swiglu(layout.hidden, channels), random.unbiased(channels, layout.hidden)}});
  }
  network.trunk.emplace_back(random.norm(channels, Activation::kSwish));
  network.heads = random.heads(channels, Activation::kSwish);
  return network;
}

inline nn::Layer& stem_of(nn::Network& network) { return std::get<nn::Layer>(network.trunk[0]); }
inline nn::Residual& block_of(nn::Network& network, int place_in_trunk) {
  return std::get<nn::Residual>(network.trunk[place_in_trunk]);
}
inline std::vector<float>& policy_bias_of(nn::Network& network) {
  return std::get<nn::SquareBias>(network.heads.policy.back()).bias;
}

}  // namespace tokin::test
