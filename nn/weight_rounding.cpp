#include "nn/weight_rounding.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "nn/fp8.h"

namespace tokin::nn {
namespace {

struct WeightFormat {
  float largest;
  float (*round)(float);
};
constexpr WeightFormat kFp8Weights = {kLargestFp8, [](float weight) { return from_fp8(to_fp8(weight)); }};
constexpr WeightFormat kInt8Weights = {kLargestInt8Weight, [](float weight) {
                                         return std::rint(std::clamp(weight, -kLargestInt8Weight, kLargestInt8Weight));
                                       }};

// Neighbouring squares are alike, so the rounding errors of a kernel's nine weights add up to a bias. Each weight, from
// the largest down, therefore takes back half of the error so far; all of it would add more noise than it removes.
void round_kernel(std::span<float> weights, int input, const WeightFormat& format) {
  constexpr int kTaps = 9;
  const auto weight = [&](int tap) -> float& { return weights[tap * weights.size() / kTaps + input]; };
  std::array<std::pair<float, int>, kTaps> order;
  for (int tap = 0; tap < kTaps; ++tap) order[tap] = {-std::abs(weight(tap)), tap};
  std::ranges::sort(order);
  float error = 0;
  for (const auto& [size, tap] : order) {
    const float rounded = format.round(weight(tap) + error / 2);
    error += std::exchange(weight(tap), rounded) - rounded;
  }
}

// The lower triangle of the mean products of the scaled inputs.
Eigen::MatrixXf scaled_products(const ChannelSizes& inputs, std::span<const float> input_scales) {
  // The sample is small, so each input counts as having this much noise of its own, and a step's worth besides.
  constexpr float kDamping = 0.05F;
  const auto channels = std::ssize(inputs.largest);
  const auto scales = Eigen::VectorXf::Map(input_scales.data(), std::ssize(input_scales)).asDiagonal();
  const auto padded = Eigen::MatrixXf::Map(inputs.products.data(), channels, channels);
  Eigen::MatrixXf products = scales * padded.topLeftCorner(scales.rows(), scales.rows()) * scales;
  products.diagonal().array() += kDamping * products.diagonal().mean() + 1;
  return products;
}

// Inputs have means and vary together, so plain rounding would bias the value. As in GPTQ, weights make up for the
// errors of those that were rounded before them. If the inputs' products are L L', errors e give an output the mean
// square error |L' e|^2. Its term i holds only the errors from i on, so going backwards, each weight minimises its own.
void round_matrix(Layer& layer, const Eigen::MatrixXf& products, const WeightFormat& format) {
  const Eigen::MatrixXf lower = products.llt().matrixL();
  auto weights = Eigen::MatrixXf::Map(layer.weights.data(), layer.inputs, layer.outputs).transpose();
  Eigen::MatrixXf errors = weights;
  for (int input = layer.inputs - 1, done = 0; input >= 0; --input, ++done) {
    const Eigen::VectorXf owed = errors.rightCols(done) * lower.col(input).tail(done);
    weights.col(input) = (errors.col(input) + owed / lower(input, input)).unaryExpr(format.round);
    errors.col(input) -= weights.col(input);
  }
}

// Spreads one output's weights over the format's range. Returns the scale that undoes the spreading.
float spread_output(std::span<float> weights, std::span<const float> input_scales, const WeightFormat& format) {
  float largest = 0;
  for (std::size_t index = 0; index < weights.size(); ++index) {
    weights[index] /= input_scales[index % input_scales.size()];
    largest = std::max(largest, std::abs(weights[index]));
  }
  const float scale = std::max(largest / format.largest, std::numeric_limits<float>::min());
  for (float& weight : weights) weight /= scale;
  return scale;
}

}  // namespace

std::vector<float> round_weights(Layer& layer, const ChannelSizes& inputs, std::span<const float> input_scales,
                                 Format format) {
  const WeightFormat& to = format == Format::kFp8 ? kFp8Weights : kInt8Weights;
  const auto weights_of = [&](int output) {
    return std::span(&layer.weights[layer.index(output, 0, 0)], layer.index(1, 0, 0));
  };
  std::vector<float> output_scales(layer.outputs);
  for (int output = 0; output < layer.outputs; ++output)
    output_scales[output] = spread_output(weights_of(output), input_scales, to);

  if (layer.taps > 1) {
    for (int output = 0; output < layer.outputs; ++output) {
      for (int input = 0; input < layer.inputs; ++input) round_kernel(weights_of(output), input, to);
    }
  } else if (inputs.products.empty()) {
    std::ranges::transform(layer.weights, layer.weights.begin(), to.round);
  } else {
    round_matrix(layer, scaled_products(inputs, input_scales), to);
  }
  return output_scales;
}

}  // namespace tokin::nn
