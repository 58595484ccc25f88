#include "nn/backends/tower/packing.h"

#include <Eigen/Core>
#include <algorithm>
#include <numeric>

#include "nn/backends/tower/attention/layout.h"
#include "nn/fp8.h"

namespace tokin::nn::tower {
namespace {

int parts(int count, int size) { return (count + size - 1) / size; }

// Both heads' first layers as one convolution.
Layer joined_heads(const Tower& tower, int channels) {
  Layer heads = Layer::zeros(kSliceChannels, kTaps, channels);
  int row = 0;
  for (const Layer* head : {tower.policy, tower.value_features}) {
    for (int output = 0; output < head->outputs; ++output, ++row) {
      std::copy_n(&head->weights[head->index(output, 0, 0)], head->inputs,
                  &heads.weights[heads.index(row, kCentreTap, 0)]);
      heads.bias[row] = head->bias[output];
    }
  }
  return heads;
}

void pack_convolutions(const Tower& tower, PackedNetwork& packed) {
  const int channels = packed.shape.channels;
  packed.convolutions.push_back(tower.stem->widened(channels, kMostInputSlices * kSliceChannels));
  for (const Layer* layer : tower.convolutions) packed.convolutions.push_back(layer->widened(channels, channels));
  packed.convolutions.push_back(joined_heads(tower, channels));
  for (const Layer& layer : packed.convolutions) {
    if (layer.quantization) store_for(layer, std::span(packed.terms).last(channels));
    for (int output = 0; output < layer.outputs; ++output) packed.terms.push_back(terms_of(layer, output));
  }
}

// Each lane's 16 bytes are its operand of mma.m16n8k16, with the inputs ordered so that a lane's four are adjacent.
void pack_dense(const Tower& tower, PackedNetwork& packed) {
  const Layer& dense = *tower.value_hidden;
  const int inputs = dense.taps * dense.inputs;
  constexpr int kGroupUnits = kDenseUnitGroup * kDenseTile;
  for (int first_unit = 0; first_unit < dense.outputs; first_unit += kGroupUnits) {
    for (int tile = 0; tile < packed.shape.dense_input_tiles; ++tile) {
      for (int index = 0; index < kGroupUnits * kDenseTile; ++index) {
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
    packed.dense_units[unit] = {dense.bias[unit], tower.value_output->weights[unit]};
}

}  // namespace

void append_weight(Bytes& bytes, float weight, Format format) {
  if (format == Format::kFp8) return bytes.push_back(to_fp8(weight));
  if (format == Format::kInt8) return bytes.push_back(static_cast<std::uint8_t>(static_cast<int>(weight)));
  const auto bits = Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(weight));
  bytes.push_back(bits & 255);
  bytes.push_back(bits >> 8);
}

ChannelTerms terms_of(const Layer& layer, int output) {
  if (!layer.quantization) return {.scale = 1, .bias = layer.bias[output], .stored_scale = 1};
  const float* const weights = &layer.weights[layer.index(output, 0, 0)];
  const float scale = layer.quantization->output_scales[output];
  const float from_zero_point =
      std::accumulate(weights, weights + layer.index(1, 0, 0), 0.0F) * layer.quantization->zero_point * scale;
  return {.scale = scale, .bias = layer.bias[output] - from_zero_point, .stored_scale = 1};
}

void store_for(const Layer& reader, std::span<ChannelTerms> terms) {
  if (!reader.quantization) return;
  for (std::size_t channel = 0; channel < terms.size(); ++channel) {
    terms[channel].stored_scale = reader.quantization->input_scales[channel];
    terms[channel].zero_point = reader.quantization->zero_point;
  }
}

PackedNetwork pack(const Tower& tower, Format format) {
  const int value_channels = tower.value_features->outputs;
  PackedNetwork packed{
      .shape = {.format = format,
                .channels = tower.padded_channels(),
                .input_slices = slices_of(tower.stem->inputs),
                .blocks = static_cast<int>(tower.convolutions.size() / 2 + tower.attention_blocks.size()),
                .activation = tower.activation,
                .value_channels = value_channels,
                .value_activation = tower.value_features->activation,
                .dense_input_tiles = parts(kSquares * value_channels, kDenseTile * kDenseInputGroup) * kDenseInputGroup,
                .dense_unit_tiles = parts(tower.value_hidden->outputs, kDenseTile * kDenseUnitGroup) * kDenseUnitGroup,
                .dense_activation = tower.value_hidden->activation,
                .value_bias = tower.value_output->bias[0]}};
  if (tower.has_attention()) {
    packed.shape.attention_heads = tower.attention_blocks[0].attention->heads();
    packed.shape.hidden_slices = parts(tower.attention_blocks[0].down->inputs, attention::kHiddenSlice);
    packed.shape.inverse_rms_channels = 1 / static_cast<float>(tower.stem->outputs);
    packed.shape.rms_epsilon = tower.rms_epsilon;
  }
  for (int label = 0; label < kLabels; ++label)
    packed.policy_bias.push_back(tower.policy_bias->bias[label % kSquares * kPolicyChannels + label / kSquares]);
  pack_convolutions(tower, packed);
  pack_dense(tower, packed);
  return packed;
}

}  // namespace tokin::nn::tower
