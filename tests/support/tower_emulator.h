#pragma once

#include <Eigen/Core>

#include "nn/backends/tower/packing.h"
#include "nn/fp8.h"
#include "nn/quantization.h"

namespace tokin::test {

inline float stored_number(const std::uint8_t* bytes, int index, nn::Format format) {
  if (format == nn::Format::kFp8) return nn::from_fp8(bytes[index]);
  if (format == nn::Format::kInt8) return static_cast<std::int8_t>(bytes[index]);
  const auto bits = static_cast<std::uint16_t>(bytes[2 * index] | bytes[2 * index + 1] << 8);
  return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(bits));
}

inline nn::tower::PackedNetwork packed_in(const nn::Network& network, nn::Format format) {
  return nn::tower::pack(nn::tower::recognise(format == nn::Format::kFp16 ? network : nn::quantized(network, format)),
                         format);
}

inline float as_fp16(float value) { return static_cast<float>(Eigen::half(value)); }

// Computes a packed network as the tower kernels do, and rounds where they store a result.
class TowerEmulator {
 public:
  explicit TowerEmulator(const nn::tower::PackedNetwork& packed) : packed_(packed), shape_(packed.shape) {}

  nn::Response run(const nn::Request& request) const {
    Planes input(packed_.convolutions[0].inputs, nn::kSquares);
    for (int square = 0; square < nn::kSquares; ++square) {
      for (int channel = 0; channel < input.rows(); ++channel)
        input(channel, square) = static_cast<float>(request.features.at(square, channel));
    }
    Planes trunk = activated(convolve(0, input, Format::kFp16));
    for (int layer = 1; layer <= 2 * shape_.blocks; layer += 2) {
      const Planes branch = activated(convolve(layer, trunk, shape_.format));
      trunk = activated(convolve(layer + 1, branch, shape_.format) + trunk.unaryExpr(&as_fp16));
    }
    const Planes heads = convolve(2 * shape_.blocks + 1, trunk, Format::kFp16);

    Eigen::VectorXf logits(nn::kLabels);
    for (int label = 0; label < nn::kLabels; ++label)
      logits[label] = heads(label / nn::kSquares, label % nn::kSquares) + packed_.policy_bias[label];
    nn::Response response{.value = value(heads)};
    logits.maxCoeff(&response.best_label);
    for (int move = 0; move < request.move_count; ++move) response.logits[move] = logits[request.labels[move]];
    return response;
  }

 private:
  using Format = nn::Format;
  // A column for each square.
  using Planes = Eigen::MatrixXf;

  static float apply(nn::Activation activation, float value) {
    if (activation == nn::Activation::kNone) return value;
    return activation == nn::Activation::kRelu ? std::max(value, 0.0F) : value / (1 + std::exp(-value));
  }

  Planes activated(const Planes& sums) const {
    return sums.unaryExpr([&](float sum) { return apply(shape_.activation, sum); });
  }

  // A result of the layer before `layer`, as that one reads it.
  float stored(float value, int layer, int channel, Format format) const {
    if (format == Format::kFp16) return as_fp16(value);
    const nn::tower::ChannelTerms& terms = packed_.terms.at((layer - 1) * shape_.channels + channel);
    if (format == Format::kFp8) return nn::from_fp8(nn::to_fp8(value * terms.stored_scale));
    return std::rint(std::clamp(value * terms.stored_scale + terms.zero_point, 0.0F, nn::kLargestInt8Input));
  }

  Planes convolve(int number, const Planes& input, Format format) const {
    using namespace nn::tower;
    const nn::Layer& layer = packed_.convolutions[number];
    Planes windows(kTaps * layer.inputs, nn::kSquares);
    for (int index = 0; index < kTaps * nn::kSquares; ++index) {
      const int square = index / kTaps;
      const int file = square / kSide + index % kTaps / kKernelSide - 1;
      const int rank = square % kSide + index % kKernelSide - 1;
      const bool is_on_board = file >= 0 && file < kSide && rank >= 0 && rank < kSide;
      for (int channel = 0; channel < layer.inputs; ++channel) {
        windows(index * layer.inputs + channel) =
            stored(is_on_board ? input(channel, file * kSide + rank) : 0, number, channel, format);
      }
    }
    Planes sums = Planes::Map(layer.weights.data(), windows.rows(), layer.outputs).transpose() * windows;
    for (int channel = 0; channel < layer.outputs; ++channel) {
      const ChannelTerms& terms = packed_.terms.at(number * shape_.channels + channel);
      sums.row(channel) = sums.row(channel).array() * terms.scale + terms.bias;
    }
    return sums;
  }

  float value(const Planes& heads) const {
    using namespace nn::tower;
    std::vector<float> inputs(shape_.dense_inputs());
    for (int input = 0; input < nn::kSquares * shape_.value_channels; ++input) {
      const float sum = heads(nn::kPolicyChannels + input % shape_.value_channels, input / shape_.value_channels);
      inputs.at(dense_input_index(0, input)) = as_fp16(apply(shape_.value_activation, sum));
    }
    // The operands of mma.m16n8k16: a lane's four registers of weights meet the two of inputs in the lane that has the
    // same place in its quad.
    std::vector<float> sums(packed_.dense_units.size());
    for (int index = 0; index < std::ssize(packed_.dense_weights) / 2; ++index) {
      const int tile = index / (kDenseTile * kDenseTile);
      const int input_tile = tile / kDenseUnitGroup % shape_.dense_input_tiles;
      const int unit_tile =
          tile / kDenseUnitGroup / shape_.dense_input_tiles * kDenseUnitGroup + tile % kDenseUnitGroup;
      const int lane = index / 8 % 32;
      const int word = index / 2 % 4;
      sums.at(unit_tile * kDenseTile + lane / 4 + word % 2 * 8) +=
          stored_number(packed_.dense_weights.data(), index, Format::kFp16) *
          inputs.at((input_tile * 32 + lane % 4) * 4 + word / 2 * 2 + index % 2);
    }
    float total = shape_.value_bias;
    for (std::size_t unit = 0; unit < sums.size(); ++unit) {
      const DenseUnit& terms = packed_.dense_units[unit];
      total += terms.weight * apply(shape_.dense_activation, sums[unit] + terms.bias);
    }
    return 1 / (1 + std::exp(-total));
  }

  const nn::tower::PackedNetwork& packed_;
  const nn::tower::Shape& shape_;
};

}  // namespace tokin::test
