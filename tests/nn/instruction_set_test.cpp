#include "nn/backends/cpu/instruction_set.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "nn/backends/cpu/activation.h"
#include "nn/backends/cpu/cpu_network.h"
#include "nn/backends/cpu/winograd.h"
#include "nn/quantization.h"
#include "nn/settings.h"
#include "tests/support/plain_network.h"
#include "tests/support/random_games.h"
#include "tests/support/random_network.h"

namespace tokin::nn::cpu {
namespace {

class OnInstructionSet : public ::testing::TestWithParam<InstructionSet> {
  void SetUp() override {
    if (!is_available(GetParam())) GTEST_SKIP() << "this processor lacks " << name_of(GetParam());
  }
};

double convolved_directly(const Layer& layer, const float* board, int square, int output) {
  double sum = layer.bias[output];
  for (int tap = 0; tap < 9; ++tap) {
    const int file = square / 9 + tap / 3 - 1;
    const int rank = square % 9 + tap % 3 - 1;
    if (file < 0 || file > 8 || rank < 0 || rank > 8) continue;
    for (int input = 0; input < layer.inputs; ++input) {
      sum += layer.weights[layer.index(output, tap, input)] * board[(file * 9 + rank) * layer.inputs + input];
    }
  }
  return sum;
}

TEST_P(OnInstructionSet, AConvolutionMatchesItsDefinitionInAnyBatch) {
  const Layer layer = test::random_network({.blocks = 0, .channels = 64}).padded(kStrip).stem();
  std::mt19937 random(1);
  std::vector<float> in(2 * kSquares * layer.inputs);
  for (float& value : in) value = std::uniform_real_distribution<float>(-1, 1)(random);
  const float* second_board = &in[kSquares * layer.inputs];

  const Convolution convolution(layer, GetParam());
  AlignedFloats scratch;
  ForkJoin fork_join;
  std::vector<float> alone(kSquares * layer.outputs);
  std::vector<float> together(2 * alone.size());
  convolution.run(second_board, 1, alone.data(), scratch, fork_join);
  convolution.run(in.data(), 2, together.data(), scratch, fork_join);
  for (int index = 0; index < std::ssize(alone); ++index) {
    ASSERT_NEAR(alone[index], convolved_directly(layer, second_board, index / layer.outputs, index % layer.outputs),
                1e-4);
    ASSERT_EQ(alone[index], together[alone.size() + index]);
  }
}

TEST_P(OnInstructionSet, ActivationsMatchTheirDefinitionsAnywhereInASpan) {
  std::vector<float> inputs = {std::numeric_limits<float>::quiet_NaN(), -1e9F, 1e9F};
  for (int step = -999; step <= 1000; ++step) inputs.push_back(static_cast<float>(step) / 10);
  for (const Activation activation : {Activation::kRelu, Activation::kSwish}) {
    std::vector<float> outputs = inputs;
    activate(outputs, activation, GetParam());
    EXPECT_TRUE(std::isnan(outputs[0]));
    for (std::size_t index = 1; index < inputs.size(); ++index) {
      const double x = inputs[index];
      const double expected = activation == Activation::kRelu ? std::max(x, 0.0) : x / (1 + std::exp(-x));
      ASSERT_NEAR(outputs[index], expected, 1e-6 * std::abs(expected) + 1e-9) << x;
      float alone = inputs[index];
      activate({&alone, 1}, activation, GetParam());
      ASSERT_EQ(alone, outputs[index]) << x;
    }
  }
}

// The inputs pass through an Output, which rounds and clips them.
TEST_P(OnInstructionSet, AnInt8LayerIsExactEvenAtTheEndsOfTheRange) {
  constexpr int kInputs = 32;
  constexpr float kZeroPoint = 100;
  std::mt19937 random(1);
  // A third lie at or beyond either end, where sums of two products exceed 16 bits.
  const auto draw = [&](float low, float high) {
    return std::uniform_real_distribution<float>(2 * low - high, 2 * high - low)(random);
  };
  for (const int taps : {1, 9}) {
    Layer layer = Layer::zeros(2 * kStrip, taps, kInputs);
    for (float& weight : layer.weights) weight = std::rint(std::clamp(draw(-127, 127), -127.0F, 127.0F));
    layer.bias.assign(layer.outputs, 3);
    layer.quantization = {std::vector<float>(kInputs, 4), kZeroPoint, std::vector<float>(layer.outputs, 0.5F)};
    std::vector<float> in(kSquares * kInputs);
    for (float& value : in) value = draw(-25, 39);

    Tensor codes;
    Tensor sums;
    Scratch scratch;
    const Output before{
        .set = GetParam(), .dimensions = {kSquares, kInputs}, .tensor = &codes, .reader = &*layer.quantization};
    const Output after{GetParam(), {kSquares, layer.outputs}, &sums};
    before.reserve(1);
    after.reserve(1);
    before.put_all(in.data(), 1);
    make_step(layer, before.dimensions, GetParam())(codes, after, 1, scratch);

    for (float& value : in) value = std::clamp(std::rint(4 * value + kZeroPoint), 0.0F, 255.0F) - kZeroPoint;
    test::plain::Tensor rounded;
    for (auto row = in.begin(); row != in.end(); row += kInputs) rounded.emplace_back(row, row + kInputs);
    for (float& weight : layer.weights) weight /= 2;
    const test::plain::Tensor expected = test::plain::apply(layer, rounded);
    for (int index = 0; index < after.dimensions.size(); ++index)
      ASSERT_EQ(sums.floats[index], expected[index / layer.outputs][index % layer.outputs]) << taps << " taps";
  }
}

std::vector<test::Outputs> outputs_on(InstructionSet set, const Network& network, std::span<const Position> positions) {
  std::vector<Request> requests;
  for (const Position& position : positions) requests.push_back(test::request_of(position));
  std::vector<Response> responses(requests.size());
  CpuNetwork::Workspace workspace;
  CpuNetwork(network, set).run(requests, responses, workspace);
  std::vector<test::Outputs> outputs;
  for (std::size_t index = 0; index < requests.size(); ++index)
    outputs.push_back(test::outputs_of(requests[index], responses[index]));
  return outputs;
}

TEST_P(OnInstructionSet, AnAttentionNetworkMatchesItsDefinitionInBothPrecisions) {
  const Network network = test::random_attention_network({.blocks = 1, .channels = 40, .heads = 2, .hidden = 50});
  const auto positions = test::random_positions(4, 2);
  static const std::vector expected = {test::plain::evaluate(network, positions[0]),
                                       test::plain::evaluate(network, positions[1])};
  test::expect_close(outputs_on(GetParam(), network, positions), expected, {1e-5, 2e-5});
  const auto rounded = outputs_on(GetParam(), quantized(network, Format::kInt8), positions);
  test::expect_close(rounded, expected, {0.01, 0.08});
  EXPECT_GT(std::abs(rounded[0].value - expected[0].value) + std::abs(rounded[1].value - expected[1].value), 2e-5);
}

TEST_P(OnInstructionSet, ResNetsInInt8StayCloseToFp32) {
  const auto positions = test::random_positions(4, 2);
  for (const test::Layout& layout : {test::Layout{.blocks = 1, .channels = 20},
                                     {.blocks = 1, .activation = Activation::kSwish, .gated = true},
                                     {.blocks = 1, .pre_activation = true}}) {
    const Network network = test::random_network(layout);
    test::expect_close(outputs_on(GetParam(), quantized(network, Format::kInt8), positions),
                       outputs_on(GetParam(), network, positions), {0.01, 0.04});
  }
}

TEST_P(OnInstructionSet, ASettingForcesIt) {
  EXPECT_EQ(choose_instruction_set(kCpuInstructions[1 + static_cast<int>(GetParam())]), GetParam());
  EXPECT_GE(choose_instruction_set("auto"), GetParam());
}

INSTANTIATE_TEST_SUITE_P(Cpu, OnInstructionSet, ::testing::ValuesIn(kInstructionSets), [](const auto& set) {
  std::string name(kCpuInstructions[1 + set.index]);
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace
}  // namespace tokin::nn::cpu
