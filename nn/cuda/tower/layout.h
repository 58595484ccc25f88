#pragma once

#include "nn/request.h"

// Where everything lies, for the host that arranges the weights and the kernel that reads them. docs/tower.md has the
// pictures.
namespace tokin::nn::cuda::tower {

// The unit of both operands: 8 channels in FP16 or 16 in FP8, of one square or for one output.
constexpr int kCellBytes = 16;

// A plane is a cell for each square, in rows of 10 whose last cell is zero. Neighbouring planes share the zeros between
// them.
constexpr int kSide = 9;
constexpr int kRowCells = kSide + 1;
constexpr int kMarginCells = kRowCells + 1;
constexpr int kPlaneCells = kRowCells * kRowCells;
constexpr int kPlaneBytes = kPlaneCells * kCellBytes;
// The cells that are computed: up to the last square, rounded up to the instruction's multiple of 8.
constexpr int kColumns = 96;

constexpr int cell_of(int square) { return square / kSide * kRowCells + square % kSide; }
constexpr bool is_square(int cell) { return cell % kRowCells < kSide && cell < kSide * kRowCells; }

// A warpgroup computes one slice of a layer's channels.
constexpr int kSliceChannels = 64;
constexpr int kFewestSlices = 2;
constexpr int kMostSlices = 4;
// The board's planes fill the first slice of the stem's input, but for two flags.
constexpr int kMostInputSlices = (kBoardPlanes + kEnteringKingFlags + kSliceChannels - 1) / kSliceChannels;

// One instruction multiplies two planes by a tile of weights, which is [plane][output] cells.
constexpr int kStepPlanes = 2;
constexpr int kTileBytes = kStepPlanes * kSliceChannels * kCellBytes;
constexpr int kKernelSide = 3;

enum class Format { kFp16, kFp8 };

constexpr int cell_channels(Format format) { return format == Format::kFp16 ? 8 : 16; }
constexpr int slice_planes(Format format) { return kSliceChannels / cell_channels(format); }
constexpr int slice_steps(Format format) { return slice_planes(format) / kStepPlanes; }
// A thread holds channels 8 apart, and stores them side by side in FP8.
constexpr int channel_in_cell(Format format, int place) {
  return format == Format::kFp16 ? place : place / 2 + place % 2 * 8;
}

// A channel's result is activation(sum * scale + bias + skip). In FP8 it is stored times `stored_scale`.
struct alignas(16) ChannelTerms {
  float scale;
  float bias;
  float stored_scale;
};

// The heads' convolutions are one slice: the policy's channels, then the value's.
constexpr int kMostValueChannels = kSliceChannels - kPolicyChannels;

// The value's dense layer runs for a party of boards at once, in tiles of 16 units by 16 inputs.
constexpr int kPartyBoards = 8;
constexpr int kDenseTile = 16;
// How many tiles a warp loads at once; the inputs are padded to whole runs.
constexpr int kDenseRun = 10;

// Where an input of the dense layer lies among the features of its party.
constexpr int feature_index(int board, int input) {
  return (input / kDenseTile * kPartyBoards + board) * kDenseTile + input % kDenseTile;
}

// A unit of the dense layer: its own bias, and its weight in the value.
struct DenseUnit {
  float bias;
  float weight;
};

}  // namespace tokin::nn::cuda::tower
