#include "nn/backends/tower/packing.h"

#include <Eigen/Core>
#include <algorithm>

#include "nn/backends/tower/fp8.h"
#include "nn/backends/tower/quantization.h"

namespace tokin::nn::tower {
namespace {

int parts(int count, int size) { return (count + size - 1) / size; }

// Both heads' first layers as one convolution.
Layer joined_heads(const Network& network, int channels) {
  Layer heads = Layer::zeros(kSliceChannels, kTaps, channels);
  int row = 0;
  for (const Layer* head : {&network.policy, &network.value_features}) {
    for (int output = 0; output < head->outputs; ++output, ++row) {
      std::copy_n(&head->weights[head->index(output, 0, 0)], head->inputs,
                  &heads.weights[heads.index(row, kCentreTap, 0)]);
      heads.bias[row] = head->bias[output];
    }
  }
  return heads;
}

void pack_convolutions(const Network& network, PackedNetwork& packed) {
  const int channels = packed.shape.channels();
  packed.convolutions.push_back(network.stem.widened(channels, kMostInputSlices * kSliceChannels));
  for (const Block& block : network.blocks) {
    for (const Operation& operation : block.branch)
      packed.convolutions.push_back(std::get<Layer>(operation).widened(channels, channels));
  }
  packed.convolutions.push_back(joined_heads(network, channels));
  for (const Layer& layer : packed.convolutions) {
    for (const float bias : layer.bias) packed.terms.push_back({.scale = 1, .bias = bias, .stored_scale = 1});
  }
}

// Each lane's 16 bytes are its operand of mma.m16n8k16, with the inputs ordered so that a lane's four are adjacent.
void pack_dense(const Network& network, PackedNetwork& packed) {
  const Layer& dense = network.value_hidden;
  const int inputs = dense.taps * dense.inputs;
  constexpr int kRunUnits = kDenseUnitRun * kDenseTile;
  for (int first_unit = 0; first_unit < dense.outputs; first_unit += kRunUnits) {
    for (int tile = 0; tile < packed.shape.dense_input_tiles; ++tile) {
      for (int index = 0; index < kRunUnits * kDenseTile; ++index) {
        const int lane = index / 8 % kWarpThreads;
        const int unit = first_unit + index / 8 / kWarpThreads * kDenseTile + lane / 4 + index / 2 % 2 * 8;
        const int input = tile * kDenseTile + lane % 4 * 4 + index / 4 % 2 * 2 + index % 2;
        const bool exists = unit < dense.outputs && input < inputs;
        append_weight(packed.dense_weights, exists ? dense.weights[dense.index(unit, 0, input)] : 0, Format::kFp16);
      }
    }
  }
  packed.dense_units.resize(packed.shape.dense_unit_tiles * kDenseTile);
  for (int unit = 0; unit < dense.outputs; ++unit)
    packed.dense_units[unit] = {dense.bias[unit], network.value_output.weights[unit]};
}

}  // namespace

void append_weight(Bytes& bytes, float weight, Format format) {
  if (format == Format::kFp8) return bytes.push_back(to_fp8(weight));
  if (format == Format::kInt8) return bytes.push_back(static_cast<std::uint8_t>(static_cast<int>(weight)));
  const auto bits = Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(weight));
  bytes.push_back(bits & 255);
  bytes.push_back(bits >> 8);
}

PackedNetwork pack(const Network& network, Format format) {
  const int value_channels = network.value_features.outputs;
  PackedNetwork packed{
      .shape = {.format = format,
                .slices = std::max(kFewestSlices, parts(network.channels(), kSliceChannels)),
                .input_slices = parts(network.stem.inputs, kSliceChannels),
                .blocks = static_cast<int>(network.blocks.size()),
                .activation = network.stem.activation,
                .value_channels = value_channels,
                .value_activation = network.value_features.activation,
                .dense_input_tiles = parts(kSquares * value_channels, kDenseTile * kDenseInputRun) * kDenseInputRun,
                .dense_unit_tiles = parts(network.value_hidden.outputs, kDenseTile * kDenseUnitRun) * kDenseUnitRun,
                .dense_activation = network.value_hidden.activation,
                .value_bias = network.value_output.bias[0]},
      .policy_bias = network.policy_bias};
  pack_convolutions(network, packed);
  pack_dense(network, packed);
  if (format != Format::kFp16) quantize(network, packed);
  return packed;
}

}  // namespace tokin::nn::tower
