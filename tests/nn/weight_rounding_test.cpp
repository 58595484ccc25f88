#include "nn/weight_rounding.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace tokin::nn {
namespace {

constexpr int kInputs = 48;
constexpr int kPadded = 64;
constexpr int kOutputs = 100;

class WeightRounding : public testing::Test {
 protected:
  WeightRounding() {
    for (float& weight : exact_.weights) weight = draw();
    for (float& scale : scales_) scale = 20 * std::exp(draw() / 2);
  }

  float draw() { return std::normal_distribution<float>()(random_); }

  // The sum of the squared errors of the outputs for one input.
  double error_of(const ChannelSizes& sizes, const std::vector<float>& input) const {
    Layer rounded = exact_;
    const std::vector<float> output_scales = round_weights(rounded, sizes, scales_, Format::kInt8);
    double squares = 0;
    for (int output = 0; output < kOutputs; ++output) {
      double error = 0;
      for (int channel = 0; channel < kInputs; ++channel) {
        const std::size_t index = exact_.index(output, 0, channel);
        const float weight = rounded.weights[index];
        EXPECT_TRUE(weight == std::rint(weight) && std::abs(weight) <= kLargestInt8Weight) << weight;
        error += input[channel] * (weight * scales_[channel] * output_scales[output] - exact_.weights[index]);
      }
      squares += error * error;
    }
    return squares;
  }

 private:
  std::mt19937 random_{1};
  Layer exact_ = Layer::zeros(kOutputs, 1, kInputs);
  std::vector<float> scales_ = std::vector<float>(kInputs);
};

TEST_F(WeightRounding, ErrorsCancelForWhatTheInputsHaveInCommon) {
  std::vector<float> mean(kPadded);
  for (float& channel : mean) channel = draw();
  const ChannelSizes unknown{std::vector<float>(kPadded)};
  ChannelSizes known = unknown;
  for (int first = 0; first < kPadded; ++first) {
    for (int second = 0; second < kPadded; ++second)
      known.products.push_back(first <= second ? mean[first] * mean[second] : 0);
  }
  EXPECT_LT(error_of(known, mean), error_of(unknown, mean) / 10);
}

TEST_F(WeightRounding, InputsThatTheSampleNeverShowsGetTheNearestWeights) {
  const std::vector<float> input(kInputs, 1);
  const ChannelSizes unknown{std::vector<float>(kPadded)};
  const ChannelSizes dead{unknown.largest, std::vector<float>(std::size_t{kPadded} * kPadded)};
  EXPECT_EQ(error_of(dead, input), error_of(unknown, input));
}

}  // namespace
}  // namespace tokin::nn
