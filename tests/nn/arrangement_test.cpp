// Reads the arranged weights back in the order in which each kernel takes them.
#include <gtest/gtest.h>

#include <set>

#include "nn/backends/tower/hopper/arrangement.h"
#include "nn/backends/tower/hopper/layout.h"
#include "nn/backends/tower/mma/arrangement.h"
#include "nn/backends/tower/mma/layout.h"
#include "tests/support/random_network.h"
#include "tests/support/tower_emulator.h"

namespace tokin::nn::tower {
namespace {

// Starts with all weights zero, so that one which no kernel reads shows.
class ReadBack {
 public:
  ReadBack(const PackedNetwork& packed, Bytes bytes) : packed_(packed), bytes_(std::move(bytes)) {
    for (const Layer& layer : packed.convolutions) layers_.push_back(Layer::zeros(layer.outputs, kTaps, layer.inputs));
  }

  int heads() const { return static_cast<int>(layers_.size()) - 1; }
  Format format_of(int layer) const { return layer == 0 || layer == heads() ? Format::kFp16 : packed_.shape.format; }

  int inputs_of(int layer) const { return layers_[layer].inputs; }

  // Hopper's kernel also reads weights for outputs that the layer lacks.
  void read(int layer, int output, int tap, int input) {
    const float weight = test::stored_number(&bytes_.at(place), 0, format_of(layer));
    if (output < layers_[layer].outputs) layers_[layer].weights.at(layers_[layer].index(output, tap, input)) = weight;
    place += bytes_of(format_of(layer));
  }

  void expect_all_weights() const {
    for (int layer = 0; layer <= heads(); ++layer) {
      std::vector<float> expected = packed_.convolutions[layer].weights;
      std::ranges::transform(expected, expected.begin(), test::as_fp16);
      EXPECT_TRUE(layers_[layer].weights == expected) << "layer " << layer;
    }
  }

  std::size_t place = 0;

 private:
  const PackedNetwork& packed_;
  Bytes bytes_;
  std::vector<Layer> layers_;
};

const Network& uneven_network() {
  static const Network network = test::random_network({.blocks = 1, .channels = 200, .flags = kEnteringKingFlags});
  return network;
}

void read_hopper_row(ReadBack& back, int layer, int slice, int input_slice, int row) {
  using namespace hopper;
  const Format format = back.format_of(layer);
  const int inputs = std::min(kSliceChannels, back.inputs_of(layer) - input_slice * kSliceChannels);
  for (int tile = 0; tile < row_tiles(inputs, format); ++tile) {
    for (int cell = 0; cell < kTileBytes / kCellBytes; ++cell) {
      const int plane = input_slice * slice_planes(format) + tile / kKernelSide * kStepPlanes + cell / kSliceChannels;
      for (int place = 0; place < cell_channels(format); ++place) {
        back.read(layer, slice * kSliceChannels + cell % kSliceChannels, row * kKernelSide + tile % kKernelSide,
                  plane * cell_channels(format) + channel_in_cell(format, place));
      }
    }
  }
}

TEST(Arrangement, HoppersStreamsHoldEveryWeightAndEndWhereTheProducersStop) {
  for (const Format format : {Format::kFp16, Format::kFp8}) {
    const PackedNetwork packed = test::packed_in(uneven_network(), format);
    const Shape& shape = packed.shape;
    ReadBack back(packed, hopper::arrange(packed));
    for (int slice = 0; slice < shape.slices(); ++slice) {
      const std::size_t start = back.place = hopper::kTileBytes * hopper::stream_tiles(shape) * slice;
      for (int layer = 0; layer < back.heads() + (slice == 0 ? 1 : 0); ++layer) {
        for (int index = 0; index < kKernelSide * (layer == 0 ? shape.input_slices : shape.slices()); ++index) {
          const bool needs_all_rows = layer == 0 ? index < kKernelSide : layer != back.heads();
          if (needs_all_rows || index % kKernelSide == 1)
            read_hopper_row(back, layer, slice, index / kKernelSide, index % kKernelSide);
        }
      }
      // A producer that sent more or fewer would hang the kernel.
      EXPECT_EQ((back.place - start) / hopper::kTileBytes,
                slice == 0 ? hopper::stream_tiles(shape) : hopper::trunk_tiles(shape));
    }
    back.expect_all_weights();
  }
}

// By NVIDIA's description of the A operand, whose rows r and r + 8 are our channels 2r and 2r + 1.
void read_mma_tap(ReadBack& back, int layer, int outputs, int tap, int first_input, int inputs) {
  const int size = bytes_of(back.format_of(layer));
  for (int step = 0; step < mma::steps_of(inputs, back.format_of(layer)); ++step) {
    for (int byte = 0; byte < outputs * mma::kStepBytes; byte += size) {
      const int lane = byte / 16 % kWarpThreads;
      const int word = byte / 4 % 4;
      const int column_byte = step * mma::kStepBytes + (word >= 2 ? 16 : 0) + lane % 4 * 4 + byte % 4;
      back.read(layer, byte / 512 * 16 + lane / 4 * 2 + word % 2, tap, first_input + column_byte / size);
    }
  }
}

TEST(Arrangement, TheMmaStreamHoldsEveryWeight) {
  for (const Format format : {Format::kFp16, Format::kInt8}) {
    const PackedNetwork packed = test::packed_in(uneven_network(), format);
    const int channels = packed.shape.channels;
    ReadBack back(packed, mma::arrange(packed));
    for (int layer = 0; layer < back.heads(); ++layer) {
      for (int index = 0; index < kTaps; ++index)
        read_mma_tap(back, layer, channels, mma::nth_tap(index), 0, layer == 0 ? kSliceChannels : channels);
      if (layer > 0) continue;
      read_mma_tap(back, 0, channels, kCentreTap, kSliceChannels, mma::kFlagChannels);
      EXPECT_EQ(back.place, mma::kStemSteps * mma::kStepBytes * channels);
    }
    read_mma_tap(back, back.heads(), kSliceChannels, kCentreTap, 0, channels);
    back.expect_all_weights();
  }
}

TEST(Arrangement, GroupedRowsDoNotOverlapAndEightInTurnStartOnDifferentBanks) {
  constexpr int kBytes = mma::fp16_row_bytes(192, Format::kFp16);
  std::vector<int> uses(mma::board_bytes(kBytes));
  for (int byte = 0; byte < kSquares * kBytes; ++byte)
    ++uses.at(mma::row_offset(byte / kBytes, kBytes) + byte % kBytes);
  EXPECT_EQ(std::ranges::max(uses), 1);
  for (int first = -kSide - 1; first < kSquares + kSide; ++first) {
    std::set<int> banks;
    for (int square = first; square < first + 8; ++square)
      banks.insert(mma::row_offset(square, kBytes) & (kBankBytes - 1));
    EXPECT_EQ(banks.size(), 8);
  }
}

}  // namespace
}  // namespace tokin::nn::tower
