#include "nn/backends/cpu/instruction_set.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "nn/backends/cpu/activation.h"
#include "nn/backends/cpu/winograd.h"
#include "tests/support/random_network.h"

namespace tokin::nn::cpu {
namespace {

class OnInstructionSet : public ::testing::TestWithParam<InstructionSet> {
  void SetUp() override {
    if (GetParam() > best_instruction_set()) GTEST_SKIP() << "this processor lacks " << name_of(GetParam());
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

INSTANTIATE_TEST_SUITE_P(Cpu, OnInstructionSet,
                         ::testing::Values(InstructionSet::kBaseline, InstructionSet::kAvx2, InstructionSet::kAvx512),
                         [](const auto& set) { return std::to_string(128 << set.index) + "Bits"; });

}  // namespace
}  // namespace tokin::nn::cpu
