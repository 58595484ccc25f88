#pragma once

#include "nn/backends/tower/shape.h"

// The geometry of Hopper's kernel, for the host that arranges the weights and the kernel that reads them. docs/tower.md
// has the pictures.
namespace tokin::nn::tower::hopper {

// A warpgroup computes one slice of a layer's channels. In one more, a warp streams each slice's weights. wgmma always
// makes a whole slice of outputs, so half a slice saves time only as an input.
constexpr int kWarpgroupWarps = 4;
constexpr int kWarpgroupThreads = kWarpgroupWarps * kWarpThreads;
constexpr int block_threads(int slices) { return (slices + 1) * kWarpgroupThreads; }
constexpr int kSharedBytes = 227 << 10;

// The unit of both operands: 8 channels in FP16 or 16 in FP8, of one square or for one output.
constexpr int kCellBytes = 16;

// A plane is a cell for each square, in rows of 10 whose last cell is zero. Neighbouring planes share the zeros between
// them.
constexpr int kRowCells = kSide + 1;
constexpr int kMarginCells = kRowCells + 1;
constexpr int kPlaneCells = kRowCells * kRowCells;
constexpr int kPlaneBytes = kPlaneCells * kCellBytes;
// The cells that are computed: up to the last square, rounded up to the instruction's multiple of 8.
constexpr int kColumns = 96;

constexpr int cell_of(int square) { return square / kSide * kRowCells + square % kSide; }
constexpr bool is_square(int cell) { return cell % kRowCells < kSide && cell < kSide * kRowCells; }

// One instruction multiplies two planes by a tile of weights, which is [plane][output] cells.
constexpr int kStepPlanes = 2;
constexpr int kTileBytes = kStepPlanes * kSliceChannels * kCellBytes;

constexpr int cell_channels(Format format) { return kCellBytes / bytes_of(format); }
constexpr int slice_planes(Format format) { return kSliceChannels / cell_channels(format); }
constexpr int steps_of(int inputs, Format format) { return inputs / cell_channels(format) / kStepPlanes; }
// A thread holds channels 8 apart, and stores them side by side in FP8.
constexpr int channel_in_cell(Format format, int place) {
  return format == Format::kFp16 ? place : place / 2 + place % 2 * 8;
}

// Each slice of outputs has a stream of tiles for the trunk. The first one's goes on with the heads, and the others are
// padded to its length. The stem's flags and the heads need only the kernel's middle row.
constexpr int row_tiles(int inputs, Format format) { return steps_of(inputs, format) * kKernelSide; }
constexpr int trunk_tiles(const Shape& shape) {
  return (kKernelSide + shape.input_slices - 1) * row_tiles(kSliceChannels, Format::kFp16) +
         2 * shape.blocks * kKernelSide * row_tiles(shape.channels, shape.format);
}
constexpr int stream_tiles(const Shape& shape) { return trunk_tiles(shape) + row_tiles(shape.channels, Format::kFp16); }

}  // namespace tokin::nn::tower::hopper
