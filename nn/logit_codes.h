#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

// One byte a move, as the cache and the search store logits: how many steps it lies below the position's largest.
// Encoding decoded logits gives the same bytes, so a search builds the same tree with and without the cache.
namespace tokin::nn {

constexpr float kLogitStep = 1.0F / 16;
constexpr int kLargestLogitCode = 255;

inline void encode_logits(std::span<const float> logits, std::uint8_t* codes) {
  if (logits.empty()) return;
  const float largest = std::ranges::max(logits);
  std::ranges::transform(logits, codes, [=](float logit) {
    return static_cast<std::uint8_t>(std::min<float>((largest - logit) / kLogitStep + 0.5F, kLargestLogitCode));
  });
}

constexpr float decode_logit(std::uint8_t code) { return -kLogitStep * static_cast<float>(code); }

}  // namespace tokin::nn
