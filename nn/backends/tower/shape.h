#pragma once

#include "nn/activation.h"
#include "nn/format.h"
#include "nn/request.h"

// What the tower kernels, and the host that arranges their weights, agree on. The kernels are compiled without the
// standard library, so nothing here may use more of it than <cstdint>.
namespace tokin::nn::tower {

constexpr int kWarpThreads = 32;
// Shared memory serves this many consecutive bytes at once.
constexpr int kBankBytes = 128;
constexpr int kSide = 9;
constexpr int kKernelSide = 3;
constexpr int kTaps = kKernelSide * kKernelSide;
constexpr int kCentreTap = kTaps / 2;

// A network is padded to whole slices of channels, but a ResNet may end in half of its fourth: 15x224 is the commonest
// public network.
constexpr int kSliceChannels = 64;
constexpr int kFewestSlices = 2;
constexpr int kMostSlices = 4;
constexpr int kUnevenChannels = 224;
constexpr int slices_of(int channels) { return (channels + kSliceChannels - 1) / kSliceChannels; }
// The board's planes fill the first slice of the stem's input, but for two flags.
constexpr int kMostInputSlices = slices_of(kBoardPlanes + kEnteringKingFlags);

// A channel's result is activation(sum * scale + bias + skip). In 8 bits it is stored as result * stored_scale +
// zero_point, and the zero point is the same for a whole layer.
struct alignas(16) ChannelTerms {
  float scale;
  float bias;
  float stored_scale;
  float zero_point;
};

// The heads' convolutions are one slice: the policy's channels, then the value's.
constexpr int kMostValueChannels = kSliceChannels - kPolicyChannels;

// The value's dense layer runs for several boards at once, in tiles of 16 units by 16 inputs.
constexpr int kDenseBoards = 8;
constexpr int kDenseTile = 16;
// The most tiles that a warp loads at once, to which the layer is padded.
constexpr int kDenseInputGroup = 10;
constexpr int kDenseUnitGroup = 4;

// Where an input of the dense layer lies among those of its kDenseBoards.
constexpr int dense_input_index(int board, int input) {
  return (input / kDenseTile * kDenseBoards + board) * kDenseTile + input % kDenseTile;
}

// A unit of the dense layer: its own bias, and its weight in the value.
struct DenseUnit {
  float bias;
  float weight;
};

// All of a network but its arrays.
struct Shape {
  // Of the blocks. The stem, the skip path and the heads are always FP16.
  Format format;
  int channels;
  int input_slices;
  int blocks;
  Activation activation;

  int value_channels;
  Activation value_activation;
  int dense_input_tiles;
  int dense_unit_tiles;
  Activation dense_activation;
  float value_bias;

  // Of an attention network.
  int attention_heads;
  int hidden_slices;
  float inverse_rms_channels;
  float rms_epsilon;

  constexpr int slices() const { return slices_of(channels); }
  // Of kDenseBoards boards.
  constexpr int dense_inputs() const { return dense_input_tiles * kDenseTile * kDenseBoards; }
};

}  // namespace tokin::nn::tower
