#include "nn/backends/tower/quantization.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "nn/backends/tower/calibration.h"
#include "nn/backends/tower/fp8.h"

namespace tokin::nn::tower {
namespace {

// Keeps the scale of a dead channel finite.
constexpr float kSmallestSize = 1e-12F;

void scale_fp8_inputs(std::span<const float> sizes, std::span<ChannelTerms> terms) {
  // Real games may exceed the sample 56 times before anything is clipped.
  constexpr float kStoredSize = 8;
  for (std::size_t channel = 0; channel < sizes.size(); ++channel)
    terms[channel].stored_scale = kStoredSize / std::max(sizes[channel], kSmallestSize);
}

// The zero point leaves just enough of the range for swish's small negative part.
void scale_int8_inputs(std::span<const float> sizes, Activation activation, std::span<ChannelTerms> terms) {
  // How far real games may exceed the sample. With less, clipping costs more than the finer steps gain.
  constexpr float kHeadroom = 1.9F;
  constexpr float kDeepestSwish = 0.2785F;
  const auto scale_of = [&](float size, float zero_point) {
    const float highest = kHeadroom * std::max(size, kSmallestSize);
    const float scale = (kLargestInt8Input - zero_point) / highest;
    if (activation == Activation::kRelu) return scale;
    return std::min(scale, zero_point / std::min(kDeepestSwish, highest / 2));
  };
  const auto bits_with = [&](float zero_point) {
    float bits = 0;
    for (const float size : sizes) bits += std::log2(scale_of(size, zero_point));
    return bits;
  };
  float zero_point = 0;
  while (bits_with(zero_point + 1) > bits_with(zero_point)) ++zero_point;
  for (ChannelTerms& channel : terms) channel.zero_point = zero_point;
  for (std::size_t channel = 0; channel < sizes.size(); ++channel)
    terms[channel].stored_scale = scale_of(sizes[channel], zero_point);
}

struct WeightFormat {
  float largest;
  float (*round)(float);
};
constexpr WeightFormat kFp8Weights = {kLargestFp8, [](float weight) { return from_fp8(to_fp8(weight)); }};
constexpr WeightFormat kInt8Weights = {127,
                                       [](float weight) { return std::rint(std::clamp(weight, -127.0F, 127.0F)); }};

// Neighbouring squares are alike, so the rounding errors of a kernel's nine weights add up to a bias. Each weight, from
// the largest down, therefore takes back half of the error so far; all of it would add more noise than it removes.
void round_kernel(std::span<float> weights, int input, const WeightFormat& format) {
  const auto weight = [&](int tap) -> float& { return weights[tap * weights.size() / kTaps + input]; };
  std::array<std::pair<float, int>, kTaps> order;
  for (int tap = 0; tap < kTaps; ++tap) order[tap] = {-std::abs(weight(tap)), tap};
  std::ranges::sort(order);
  float error = 0;
  for (const auto& [size, tap] : order) {
    const float rounded = format.round(weight(tap) + error / 2);
    error += std::exchange(weight(tap), rounded) - rounded;
  }
}

// Spreads one output's weights over the format's range. Its terms undo that, and take the inputs' zero point out again.
void round_output(std::span<float> weights, std::span<const ChannelTerms> input_terms, const WeightFormat& format,
                  ChannelTerms& terms) {
  float largest = 0;
  for (std::size_t index = 0; index < weights.size(); ++index) {
    weights[index] /= input_terms[index % input_terms.size()].stored_scale;
    largest = std::max(largest, std::abs(weights[index]));
  }
  terms.scale = std::max(largest / format.largest, std::numeric_limits<float>::min());
  for (float& weight : weights) weight /= terms.scale;
  for (int input = 0; input < std::ssize(input_terms); ++input) round_kernel(weights, input, format);
  terms.bias -= std::accumulate(weights.begin(), weights.end(), 0.0F) * input_terms[0].zero_point * terms.scale;
}

}  // namespace

void quantize(const Network& network, PackedNetwork& packed) {
  const bool is_fp8 = packed.shape.format == Format::kFp8;
  const auto sizes = channel_sizes(network);
  const int channels = packed.shape.channels();
  const auto terms_of = [&](std::size_t layer) { return std::span(packed.terms).subspan(layer * channels, channels); };
  for (std::size_t layer = 1; layer < sizes.size(); ++layer) {
    if (is_fp8) {
      scale_fp8_inputs(sizes[layer - 1], terms_of(layer - 1));
    } else {
      scale_int8_inputs(sizes[layer - 1], packed.shape.activation, terms_of(layer - 1));
    }
    Layer& convolution = packed.convolutions[layer];
    for (int output = 0; output < network.channels(); ++output) {
      round_output({&convolution.weights[convolution.index(output, 0, 0)], convolution.index(1, 0, 0)},
                   terms_of(layer - 1), is_fp8 ? kFp8Weights : kInt8Weights, terms_of(layer)[output]);
    }
  }
}

}  // namespace tokin::nn::tower
