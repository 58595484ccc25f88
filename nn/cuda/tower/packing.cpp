#include "nn/cuda/tower/packing.h"

#include <fmt/core.h>

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "nn/cuda/tower/calibration.h"
#include "nn/cuda/tower/fp8.h"

namespace tokin::nn::cuda::tower {
namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr int kTaps = kKernelSide * kKernelSide;
constexpr int kMiddleRow = 1;
// What a channel's size is stored as in FP8. Real games may exceed the sample 56 times before anything is clipped.
constexpr float kStoredSize = 8;
// Keeps the scale of a dead channel finite.
constexpr float kSmallestSize = 1e-12F;

int parts(int count, int size) { return (count + size - 1) / size; }

void append(Bytes& bytes, float value, Format format) {
  if (format == Format::kFp8) return bytes.push_back(to_fp8(value));
  const auto bits = Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(value));
  bytes.push_back(bits & 255);
  bytes.push_back(bits >> 8);
}

// The tiles of one kernel row, from one slice of inputs to one slice of outputs.
void append_row(Bytes& stream, const Layer& layer, Format format, int output_slice, int input_slice, int row) {
  for (int step = 0; step < slice_steps(format); ++step) {
    for (int tap = row * kKernelSide; tap < (row + 1) * kKernelSide; ++tap) {
      for (int cell = 0; cell < kStepPlanes * kSliceChannels; ++cell) {
        const int plane = step * kStepPlanes + cell / kSliceChannels;
        const std::size_t first = layer.index(output_slice * kSliceChannels + cell % kSliceChannels, tap,
                                              input_slice * kSliceChannels + plane * cell_channels(format));
        for (int place = 0; place < cell_channels(format); ++place)
          append(stream, layer.weights[first + channel_in_cell(format, place)], format);
      }
    }
  }
}

// Only the first `whole_slices` of the inputs get the kernel's upper and lower rows.
void append_layer(std::span<Bytes> streams, const Layer& layer, Format format, int whole_slices) {
  for (int output_slice = 0; output_slice < layer.outputs / kSliceChannels; ++output_slice) {
    for (int input_slice = 0; input_slice < layer.inputs / kSliceChannels; ++input_slice) {
      for (int row = 0; row < kKernelSide; ++row) {
        if (row == kMiddleRow || input_slice < whole_slices)
          append_row(streams[output_slice], layer, format, output_slice, input_slice, row);
      }
    }
  }
}

bool flags_need_all_rows(const Layer& stem) {
  for (std::size_t index = 0; index < stem.weights.size(); ++index) {
    const bool in_middle_row = index / stem.inputs % kTaps / kKernelSide == kMiddleRow;
    if (index % stem.inputs >= kSliceChannels && !in_middle_row && stem.weights[index] != 0) return true;
  }
  return false;
}

// Both heads' first layers as one 3x3 convolution.
Layer joined_heads(const Network& network, int channels) {
  Layer heads = Layer::zeros(kSliceChannels, kTaps, channels);
  int row = 0;
  for (const Layer* head : {&network.policy, &network.value_features}) {
    for (int output = 0; output < head->outputs; ++output, ++row) {
      std::copy_n(&head->weights[head->index(output, 0, 0)], head->inputs,
                  &heads.weights[heads.index(row, kTaps / 2, 0)]);
      heads.bias[row] = head->bias[output];
    }
  }
  return heads;
}

// Neighbouring squares are alike, so the rounding errors of a kernel's nine weights add up to a bias. Each weight, from
// the largest down, therefore takes back half of the error so far; all of it would add more noise than it removes.
void round_kernel(std::span<float> weights, int input) {
  const auto weight = [&](int tap) -> float& { return weights[tap * weights.size() / kTaps + input]; };
  std::array<std::pair<float, int>, kTaps> order;
  for (int tap = 0; tap < kTaps; ++tap) order[tap] = {-std::abs(weight(tap)), tap};
  std::ranges::sort(order);
  float error = 0;
  for (const auto& [size, tap] : order) {
    const float rounded = from_fp8(to_fp8(weight(tap) + error / 2));
    error += std::exchange(weight(tap), rounded) - rounded;
  }
}

// Spreads each output's weights over the range of FP8, and leaves in `terms` the factor that undoes it.
void round_to_fp8(Layer& layer, std::span<const ChannelTerms> input_terms, std::span<ChannelTerms> terms) {
  for (int output = 0; output < layer.outputs; ++output) {
    const std::span weights(&layer.weights[layer.index(output, 0, 0)], layer.taps * layer.inputs);
    float largest = 0;
    for (std::size_t index = 0; index < weights.size(); ++index) {
      weights[index] /= input_terms[index % layer.inputs].stored_scale;
      largest = std::max(largest, std::abs(weights[index]));
    }
    terms[output].scale = std::max(largest / kLargestFp8, std::numeric_limits<float>::min());
    for (float& weight : weights) weight /= terms[output].scale;
    for (int input = 0; input < layer.inputs; ++input) round_kernel(weights, input);
  }
}

void pack_convolutions(const Network& network, PackedNetwork& packed) {
  Shape& shape = packed.shape;
  const int channels = shape.slices * kSliceChannels;
  std::vector<Bytes> streams(shape.slices);
  const auto sizes = shape.format == Format::kFp8 ? channel_sizes(network) : std::vector<std::vector<float>>();
  const auto add = [&](Layer layer, Format format, int whole_slices) {
    const std::size_t number = packed.terms.size() / channels;
    for (int channel = 0; channel < layer.outputs; ++channel) {
      const float size = number < sizes.size() && channel < network.channels() ? sizes[number][channel] : 0;
      packed.terms.push_back({1, layer.bias[channel], kStoredSize / std::max(size, kSmallestSize)});
    }
    if (format == Format::kFp8) {
      const auto both = std::span(packed.terms).last(2 * channels);
      round_to_fp8(layer, both.first(channels), both.last(channels));
    }
    append_layer(streams, layer, format, whole_slices);
  };

  add(network.stem.widened(channels, shape.input_slices * kSliceChannels), Format::kFp16,
      shape.flags_need_all_rows ? shape.input_slices : 1);
  for (const Block& block : network.blocks) {
    for (const Layer* layer : {&block.first, &block.second})
      add(layer->widened(channels, channels), shape.format, shape.slices);
  }
  shape.trunk_tiles = static_cast<int>(streams[0].size() / kTileBytes);
  add(joined_heads(network, channels), Format::kFp16, 0);
  shape.head_tiles = static_cast<int>(streams[0].size() / kTileBytes) - shape.trunk_tiles;
  for (Bytes& stream : streams) {
    stream.resize(streams[0].size());
    packed.streams.insert(packed.streams.end(), stream.begin(), stream.end());
  }
}

// Each lane's 16 bytes are its operand of mma.m16n8k16, with the inputs ordered so that a lane's four are adjacent.
void pack_dense(const Network& network, PackedNetwork& packed) {
  const Layer& dense = network.value_hidden;
  const int inputs = dense.taps * dense.inputs;
  for (int first_unit = 0; first_unit < dense.outputs; first_unit += kDenseTile) {
    for (int tile = 0; tile < packed.shape.dense_input_tiles; ++tile) {
      for (int index = 0; index < kDenseTile * kDenseTile; ++index) {
        const int lane = index / 8;
        const int unit = first_unit + lane / 4 + index / 2 % 2 * 8;
        const int input = tile * kDenseTile + lane % 4 * 4 + index / 4 % 2 * 2 + index % 2;
        const bool exists = unit < dense.outputs && input < inputs;
        append(packed.dense_weights, exists ? dense.weights[dense.index(unit, 0, input)] : 0, Format::kFp16);
      }
    }
  }
  packed.dense_units.resize(packed.shape.dense_unit_tiles * kDenseTile);
  for (int unit = 0; unit < dense.outputs; ++unit)
    packed.dense_units[unit] = {dense.bias[unit], network.value_output.weights[unit]};
}

}  // namespace

std::string misfit(const Network& network) {
  if (network.channels() > kMostSlices * kSliceChannels)
    return fmt::format("more than {} channels", kMostSlices * kSliceChannels);
  if (network.value_features.outputs > kMostValueChannels)
    return fmt::format("more than {} channels in the value head", kMostValueChannels);
  if (network.final_norm) return "pre-activation blocks";
  for (const Block& block : network.blocks) {
    if (block.norm) return "pre-activation blocks";
    if (block.gate) return "squeeze-and-excitation";
    if (block.first.activation != network.stem.activation || block.activation != network.stem.activation)
      return "several kinds of activation in its trunk";
  }
  return network.stem.activation == Activation::kNone ? "no activation in its trunk" : "";
}

PackedNetwork pack(const Network& network, Format format) {
  const int value_channels = network.value_features.outputs;
  PackedNetwork packed{
      .shape = {.format = format,
                .slices = std::max(kFewestSlices, parts(network.channels(), kSliceChannels)),
                .blocks = static_cast<int>(network.blocks.size()),
                .activation = network.stem.activation,
                .input_slices = parts(network.stem.inputs, kSliceChannels),
                .flags_need_all_rows = flags_need_all_rows(network.stem),
                .value_channels = value_channels,
                .value_activation = network.value_features.activation,
                .dense_input_tiles = parts(kSquares * value_channels, kDenseTile * kDenseRun) * kDenseRun,
                .dense_unit_tiles = parts(network.value_hidden.outputs, kDenseTile),
                .dense_activation = network.value_hidden.activation,
                .value_bias = network.value_output.bias[0]},
      .policy_bias = network.policy_bias};
  pack_convolutions(network, packed);
  pack_dense(network, packed);
  return packed;
}

}  // namespace tokin::nn::cuda::tower
