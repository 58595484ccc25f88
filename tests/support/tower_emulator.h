#pragma once

#include <Eigen/Core>
#include <cstring>

#include "nn/cuda/tower/fp8.h"
#include "nn/cuda/tower/packing.h"

namespace tokin::test {

// Reads a packed network as the tower kernel does, cell by cell and tile by tile, and rounds where it rounds.
class TowerEmulator {
 public:
  explicit TowerEmulator(const nn::cuda::tower::PackedNetwork& packed) : packed_(packed), shape_(packed.shape) {}

  nn::Response run(const nn::Request& request) {
    using namespace nn::cuda::tower;
    tiles_read_.assign(shape_.slices, 0);
    terms_read_ = 0;
    Eigen::MatrixXf input(shape_.input_slices * kSliceChannels, kColumns);
    for (int square = 0; square < nn::kSquares; ++square) {
      for (int channel = 0; channel < input.rows(); ++channel)
        input(channel, cell_of(square)) = static_cast<float>(request.features.at(square, channel));
    }
    const int stem_slices = shape_.flags_need_all_rows ? shape_.input_slices : 1;
    Eigen::MatrixXf trunk = activated(convolve(input, Format::kFp16, shape_.slices, stem_slices));
    for (int block = 0; block < shape_.blocks; ++block) {
      const Eigen::MatrixXf branch = activated(convolve(trunk, shape_.format, shape_.slices, shape_.slices));
      trunk = activated(convolve(branch, shape_.format, shape_.slices, shape_.slices) + trunk.unaryExpr(&as_fp16));
    }
    const Eigen::MatrixXf heads = convolve(trunk, Format::kFp16, 1, 0);

    Eigen::VectorXf logits(nn::kLabels);
    for (int label = 0; label < nn::kLabels; ++label)
      logits[label] = heads(label / nn::kSquares, cell_of(label % nn::kSquares)) + packed_.policy_bias[label];
    nn::Response response{.value = value(heads)};
    logits.maxCoeff(&response.best_label);
    for (int move = 0; move < request.move_count; ++move) response.logits[move] = logits[request.labels[move]];
    return response;
  }

  // By slice, in the last run.
  const std::vector<int>& tiles_read() const { return tiles_read_; }

 private:
  using Format = nn::cuda::tower::Format;

  static float as_fp16(float value) { return static_cast<float>(Eigen::half(value)); }

  static float number_at(const std::uint8_t* bytes, int index, Format format) {
    if (format == Format::kFp8) return nn::cuda::tower::from_fp8(bytes[index]);
    const auto bits = static_cast<std::uint16_t>(bytes[2 * index] | bytes[2 * index + 1] << 8);
    return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(bits));
  }

  static float apply(nn::Activation activation, float value) {
    if (activation == nn::Activation::kNone) return value;
    return activation == nn::Activation::kRelu ? std::max(value, 0.0F) : value / (1 + std::exp(-value));
  }

  Eigen::MatrixXf activated(const Eigen::MatrixXf& sums) const {
    return sums.unaryExpr([&](float sum) { return apply(shape_.activation, sum); });
  }

  // A column for each cell of shared memory.
  Eigen::MatrixXf stored(const Eigen::MatrixXf& values, Format format) const {
    using namespace nn::cuda::tower;
    const int places = cell_channels(format);
    Eigen::MatrixXf cells = Eigen::MatrixXf::Zero(places, values.rows() / places * kPlaneCells + 2 * kMarginCells);
    for (int index = 0; index < values.rows(); ++index) {
      const int channel = index / places * places + channel_in_cell(format, index % places);
      const float scale =
          format == Format::kFp8 ? packed_.terms[terms_read_ - values.rows() + channel].stored_scale : 1;
      for (int cell = 0; cell < kColumns; ++cell) {
        if (!is_square(cell)) continue;
        const float value = values(channel, cell) * scale;
        cells(index % places, kMarginCells + index / places * kPlaneCells + cell) =
            format == Format::kFp8 ? from_fp8(to_fp8(value)) : as_fp16(value);
      }
    }
    return cells;
  }

  // Adds the next tile of the slice's stream times the two planes that start at `first_cell`.
  void add_product(Eigen::MatrixXf& sums, int slice, const Eigen::MatrixXf& cells, int first_cell, Format format) {
    using namespace nn::cuda::tower;
    const std::uint8_t* tile = &packed_.streams.at((slice * shape_.stream_tiles() + tiles_read_[slice]++) * kTileBytes);
    Eigen::MatrixXf weights(cells.rows(), kSliceChannels);
    for (int plane = 0; plane < kStepPlanes; ++plane) {
      for (int index = 0; index < weights.size(); ++index)
        weights(index) = number_at(tile + plane * kTileBytes / kStepPlanes, index, format);
      sums.middleRows(slice * kSliceChannels, kSliceChannels).noalias() +=
          weights.transpose() * cells.middleCols(first_cell + plane * kPlaneCells, kColumns);
    }
  }

  Eigen::MatrixXf convolve(const Eigen::MatrixXf& input, Format format, int slices, int whole_slices) {
    using namespace nn::cuda::tower;
    const Eigen::MatrixXf cells = stored(input, format);
    Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(slices * kSliceChannels, kColumns);
    for (int input_slice = 0; input_slice < input.rows() / kSliceChannels; ++input_slice) {
      for (int row = -1; row <= 1; ++row) {
        if (row != 0 && input_slice >= whole_slices) continue;
        for (int tile = 0; tile < slice_steps(format) * kKernelSide; ++tile) {
          const int plane = input_slice * slice_planes(format) + tile / kKernelSide * kStepPlanes;
          const int first_cell = kMarginCells + plane * kPlaneCells + row * kRowCells + tile % kKernelSide - 1;
          for (int slice = 0; slice < slices; ++slice) add_product(sums, slice, cells, first_cell, format);
        }
      }
    }
    for (auto row : sums.rowwise()) {
      const ChannelTerms& terms = packed_.terms.at(terms_read_++);
      row = row.array() * terms.scale + terms.bias;
    }
    return sums;
  }

  float value(const Eigen::MatrixXf& heads) const {
    using namespace nn::cuda::tower;
    std::vector<float> features(shape_.party_features());
    for (int input = 0; input < nn::kSquares * shape_.value_channels; ++input) {
      const float sum =
          heads(nn::kPolicyChannels + input % shape_.value_channels, cell_of(input / shape_.value_channels));
      features.at(feature_index(0, input)) = as_fp16(apply(shape_.value_activation, sum));
    }
    // The operands of mma.m16n8k16: a lane's four registers of weights meet the two of features in the lane that has
    // the same place in its quad.
    std::vector<float> sums(packed_.dense_units.size());
    for (int index = 0; index < std::ssize(packed_.dense_weights) / 2; ++index) {
      const int tile = index / (kDenseTile * kDenseTile);
      const int lane = index / 8 % 32;
      const int word = index / 2 % 4;
      sums.at(tile / shape_.dense_input_tiles * kDenseTile + lane / 4 + word % 2 * 8) +=
          number_at(packed_.dense_weights.data(), index, Format::kFp16) *
          features.at((tile % shape_.dense_input_tiles * 32 + lane % 4) * 4 + word / 2 * 2 + index % 2);
    }
    float total = shape_.value_bias;
    for (std::size_t unit = 0; unit < sums.size(); ++unit) {
      const DenseUnit& terms = packed_.dense_units[unit];
      total += terms.weight * apply(shape_.dense_activation, sums[unit] + terms.bias);
    }
    return 1 / (1 + std::exp(-total));
  }

  const nn::cuda::tower::PackedNetwork& packed_;
  const nn::cuda::tower::Shape& shape_;
  std::vector<int> tiles_read_;
  int terms_read_ = 0;
};

}  // namespace tokin::test
