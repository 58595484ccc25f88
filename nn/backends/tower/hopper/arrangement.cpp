#include "nn/backends/tower/hopper/arrangement.h"

#include <algorithm>

#include "nn/backends/tower/hopper/layout.h"

namespace tokin::nn::tower::hopper {
namespace {

// The tiles of one kernel row, from one slice of inputs to one slice of outputs.
void append_row(Bytes& stream, const Layer& layer, Format format, int output_slice, int input_slice, int row) {
  const int inputs = std::min(kSliceChannels, layer.inputs - input_slice * kSliceChannels);
  for (int step = 0; step < steps_of(inputs, format); ++step) {
    for (int tap = row * kKernelSide; tap < (row + 1) * kKernelSide; ++tap) {
      for (int cell = 0; cell < kStepPlanes * kSliceChannels; ++cell) {
        const int plane = step * kStepPlanes + cell / kSliceChannels;
        const int output = output_slice * kSliceChannels + cell % kSliceChannels;
        const std::size_t first =
            layer.index(output, tap, input_slice * kSliceChannels + plane * cell_channels(format));
        for (int place = 0; place < cell_channels(format); ++place) {
          const bool exists = output < layer.outputs;
          append_weight(stream, exists ? layer.weights[first + channel_in_cell(format, place)] : 0, format);
        }
      }
    }
  }
}

}  // namespace

Bytes arrange(const PackedNetwork& packed) {
  constexpr int kMiddleRow = 1;
  const Shape& shape = packed.shape;
  Bytes streams;
  for (int slice = 0; slice < shape.slices(); ++slice) {
    // Only the first `whole_slices` of the inputs get the kernel's upper and lower rows.
    const auto append_layer = [&](const Layer& layer, Format format, int input_slices, int whole_slices) {
      for (int input_slice = 0; input_slice < input_slices; ++input_slice) {
        for (int row = 0; row < kKernelSide; ++row) {
          if (row == kMiddleRow || input_slice < whole_slices)
            append_row(streams, layer, format, slice, input_slice, row);
        }
      }
    };
    append_layer(packed.convolutions.front(), Format::kFp16, shape.input_slices, 1);
    for (int layer = 1; layer <= 2 * shape.blocks; ++layer)
      append_layer(packed.convolutions[layer], shape.format, shape.slices(), shape.slices());
    if (slice == 0) append_layer(packed.convolutions.back(), Format::kFp16, shape.slices(), 0);
    streams.resize(std::size_t{kTileBytes} * stream_tiles(shape) * (slice + 1));
  }
  return streams;
}

}  // namespace tokin::nn::tower::hopper
