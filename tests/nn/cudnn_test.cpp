#include <gtest/gtest.h>

#include <future>

#include "nn/backends/cpu/cpu_evaluator.h"
#include "tests/support/evaluations.h"
#include "tests/support/gpu.h"
#include "tests/support/random_games.h"
#include "tests/support/random_network.h"

namespace tokin::nn {
namespace {

class Cudnn : public ::testing::TestWithParam<std::string_view> {
 protected:
  void SetUp() override {
    if (const std::string reason = test::reason_to_skip(settings()); !reason.empty()) GTEST_SKIP() << reason;
  }

  static Settings settings() { return {.precision = std::string(GetParam()), .kernel = "cudnn"}; }
  static std::unique_ptr<Evaluator> on_gpu(const Network& network, int batch_size) {
    return test::on_gpu(network, settings(), batch_size);
  }
};

float largest_difference(const std::vector<test::Outputs>& one, const std::vector<test::Outputs>& other) {
  float largest = 0;
  for (std::size_t index = 0; index < one.size(); ++index) {
    largest = std::max(largest, std::abs(one[index].value - other[index].value));
    for (std::size_t move = 0; move < one[index].logits.size(); ++move) {
      largest = std::max(largest, std::abs(one[index].logits[move] - other[index].logits[move]));
    }
  }
  return largest;
}

TEST_P(Cudnn, AgreesWithTheCpuOnEveryLayout) {
  const auto positions = test::random_positions(1, 60);
  for (const test::Layout& layout :
       {test::Layout{.channels = 40}, test::Layout{.activation = Activation::kSwish, .flags = kEnteringKingFlags},
        test::Layout{.channels = 72, .activation = Activation::kSwish, .gated = true},
        test::Layout{.pre_activation = true}}) {
    const Network network = test::random_network(layout);
    const auto expected =
        test::evaluate_all(*make_cpu_evaluator(network, {.batch_size = 60})->make_batch(), positions, 60);
    const auto actual = test::evaluate_all(*on_gpu(network, 13)->make_batch(), positions, 13);
    EXPECT_LT(largest_difference(actual, expected), GetParam() == "fp32" ? 1e-4 : 1e-2) << network.summary();
    if (GetParam() != "fp32") continue;
    for (std::size_t index = 0; index < actual.size(); ++index)
      EXPECT_EQ(actual[index].best_label, expected[index].best_label);
  }
}

TEST_P(Cudnn, AResultDoesNotDependOnItsBatch) {
  const auto positions = test::random_positions(2, 300);
  const auto evaluator = on_gpu(test::random_network({.channels = 192}), 300);
  const auto together = test::evaluate_all(*evaluator->make_batch(), positions, 300);
  std::vector<std::future<float>> differences;
  for (const int size : {1, 7, 33, 128, 133, 257}) {
    differences.push_back(std::async(std::launch::async, [&, size] {
      return largest_difference(test::evaluate_all(*evaluator->make_batch(), positions, size), together);
    }));
  }
  for (auto& difference : differences) EXPECT_EQ(difference.get(), 0);
}

TEST_P(Cudnn, SaysWhenABatchIsReady) {
  EXPECT_TRUE(test::becomes_ready(*on_gpu(test::random_network({}), 1)->make_batch()));
}

INSTANTIATE_TEST_SUITE_P(Modes, Cudnn, ::testing::Values("fp32", "fp32-tc", "fp16", "fp16-tc"));

}  // namespace
}  // namespace tokin::nn
