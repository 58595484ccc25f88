#include "nn/backends/tower/mma/arrangement.h"

#include "nn/backends/tower/mma/layout.h"

namespace tokin::nn::tower::mma {

void append_tap(Bytes& bytes, const Layer& layer, Format format, int tap, int begin, int end) {
  const int word_inputs = 4 / bytes_of(format);
  for (int step = begin; step < end; step += kStepBytes / bytes_of(format)) {
    for (int tile = 0; tile < layer.outputs; tile += kTileChannels) {
      for (int index = 0; index < 4 * kWarpThreads; ++index) {
        const int lane = index / 4;
        const int word = index % 4;
        const std::size_t first =
            layer.index(tile + lane / 4 * 2 + word % 2, tap, step + (word / 2 * 4 + lane % 4) * word_inputs);
        for (int input = 0; input < word_inputs; ++input) append_weight(bytes, layer.weights[first + input], format);
      }
    }
  }
}

Bytes arrange(const PackedNetwork& packed) {
  const Shape& shape = packed.shape;
  Bytes bytes;
  const auto append_taps = [&](const Layer& layer, Format format, int inputs) {
    for (int index = 0; index < kTaps; ++index) append_tap(bytes, layer, format, nth_tap(index), 0, inputs);
  };
  const Layer& stem = packed.convolutions.front();
  append_taps(stem, Format::kFp16, kSliceChannels);
  append_tap(bytes, stem, Format::kFp16, kCentreTap, kSliceChannels, kSliceChannels + kFlagChannels);
  for (std::size_t layer = 1; layer + 1 < packed.convolutions.size(); ++layer)
    append_taps(packed.convolutions[layer], shape.format, shape.channels);
  append_tap(bytes, packed.convolutions.back(), Format::kFp16, kCentreTap, 0, shape.channels);
  bytes.resize(bytes.size() + kMostStepsAhead * shape.channels * kStepBytes);
  return bytes;
}

}  // namespace tokin::nn::tower::mma
