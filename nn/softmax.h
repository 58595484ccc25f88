#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace tokin::nn {

// The probabilities that the logits stand for. There must be at least one.
inline std::vector<float> softmax(std::span<const float> logits) {
  const float largest = std::ranges::max(logits);
  std::vector<float> weights(logits.begin(), logits.end());
  float total = 0;
  for (float& weight : weights) total += weight = std::exp(weight - largest);
  for (float& weight : weights) weight /= total;
  return weights;
}

}  // namespace tokin::nn
