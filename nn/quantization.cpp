#include "nn/quantization.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "nn/backends/cpu/instruction_set.h"
#include "nn/calibration.h"
#include "nn/weight_rounding.h"

namespace tokin::nn {
namespace {

// Keeps the scale of a dead channel finite.
constexpr float kSmallestSize = 1e-12F;

// A tensor that a layer reads.
struct Source {
  const ChannelSizes* sizes;
  Activation activation;
  float signed_headroom;
};

Quantization scale_inputs(std::span<const float> sizes, float zero_point, const auto& scale_of) {
  Quantization quantization{.zero_point = zero_point};
  for (const float size : sizes)
    quantization.input_scales.push_back(scale_of(std::max(size, kSmallestSize), zero_point));
  return quantization;
}

Quantization scale_fp8_inputs(std::span<const float> sizes) {
  // Real games may exceed the sample 56 times before anything is clipped.
  constexpr float kStoredSize = 8;
  return scale_inputs(sizes, 0, [](float size, float /*zero_point*/) { return kStoredSize / size; });
}

// How far real games may exceed the sample, for a result that has no activation. An RMS norm bounds its results.
float signed_headroom_after(const Operation& operation) {
  return std::holds_alternative<RmsNorm>(operation) ? 1.4F : 1.8F;
}

// A channel that stays small in the sample may be large in rarer positions, so each gets at least the median's range.
Quantization scale_signed_inputs(std::span<const float> sizes, float headroom) {
  std::vector<float> sorted(sizes.begin(), sizes.end());
  std::ranges::sort(sorted);
  return scale_inputs(sizes, kMiddleInt8Input, [&](float size, float zero_point) {
    return (kLargestInt8Input - zero_point) / (headroom * std::max(size, sorted[sorted.size() / 2]));
  });
}

Quantization scale_int8_inputs(std::span<const float> sizes, const Source& source) {
  const Activation activation = source.activation;
  if (activation == Activation::kNone) return scale_signed_inputs(sizes, source.signed_headroom);
  // How far real games may exceed the sample. With less, clipping costs more than the finer steps gain.
  constexpr float kHeadroom = 1.9F;
  constexpr float kDeepestSwish = 0.2785F;
  const auto scale_of = [&](float size, float zero_point) {
    const float highest = kHeadroom * size;
    const float scale = (kLargestInt8Input - zero_point) / highest;
    return activation == Activation::kSwish ? std::min(scale, zero_point / std::min(kDeepestSwish, highest / 2))
                                            : scale;
  };

  // The zero point leaves just enough of the range for swish's small negative part.
  const auto bits_with = [&](float zero_point) {
    float bits = 0;
    for (const float scale : scale_inputs(sizes, zero_point, scale_of).input_scales) bits += std::log2(scale);
    return bits;
  };
  float zero_point = 0;
  while (bits_with(zero_point + 1) > bits_with(zero_point)) ++zero_point;
  return scale_inputs(sizes, zero_point, scale_of);
}

// Walks the operations in the order in which calibration saw their results.
class Quantizer {
 public:
  Quantizer(std::vector<ChannelSizes> sizes, Format format) : sizes_(std::move(sizes)), format_(format) {}

  void walk(Operations& operations, bool is_in_block) {
    for (Operation& operation : operations) {
      const auto round_layers = [&](auto&... layers) {
        if (is_in_block) (round(layers), ...);
      };
      std::visit(Overloaded{[&](Layer& layer) { round_layers(layer); },
                            [&](Attention& all) { round_layers(all.queries, all.keys, all.values); },
                            [&](SwiGlu& both) { round_layers(both.gate, both.up); },
                            [&](Residual& block) { walk(block.branch, true); }, [](auto&) {}},
                 operation);
      source_ = {&sizes_[walked_++], activation_of(operation), signed_headroom_after(operation)};
    }
  }

 private:
  void round(Layer& layer) const {
    const auto sizes = std::span(source_.sizes->largest).first(layer.inputs);
    Quantization& scales = layer.quantization.emplace(format_ == Format::kFp8 ? scale_fp8_inputs(sizes)
                                                                              : scale_int8_inputs(sizes, source_));
    scales.output_scales = round_weights(layer, *source_.sizes, scales.input_scales, format_);
  }

  std::vector<ChannelSizes> sizes_;
  Format format_;
  std::size_t walked_ = 0;
  Source source_{};
};

}  // namespace

Network quantized(Network network, Format format) {
  Quantizer(calibrate(network), format).walk(network.trunk, false);
  return network;
}

std::string cpu_precision_for(const Network& network, const Settings& settings) {
  if (settings.cpu_precision != "auto") return settings.cpu_precision;
  // Plain vectors have no dot products, and in FP32 a ResNet saves most of its products by Winograd's method.
  const bool has_dot_products =
      cpu::choose_instruction_set(settings.cpu_instructions) != cpu::InstructionSet::kBaseline;
  return has_dot_products && network.operations().contains(Attention::kName) ? "int8" : "fp32";
}

}  // namespace tokin::nn
