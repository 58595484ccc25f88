// Each operation, on every back end that names it, beside its plain definition.
#include <gtest/gtest.h>

#include "nn/backends/cpu/cpu_evaluator.h"
#include "tests/support/errors.h"
#include "tests/support/gpu.h"
#include "tests/support/plain_network.h"
#include "tests/support/random_games.h"

namespace tokin::nn {
namespace {

// Not a multiple of any back end's padding.
constexpr int kOddChannels = 20;

Network around(test::RandomOperations& random, Operations operations, int channels_after = kOddChannels) {
  operations.emplace(operations.begin(), random.stem(kOddChannels, kBasicFlags, Activation::kSwish));
  return {{}, operations, random.heads(channels_after, Activation::kRelu)};
}

// First with as little else as possible, and then in the family in which the kernels run it.
std::vector<Network> networks_with(std::string_view name) {
  using enum Activation;
  test::RandomOperations random;
  const auto in_block = [&](const Operation& operation) {
    return around(random, {operation, Residual{{operation}, kRelu}});
  };
  const Network attention = test::random_attention_network({.blocks = 1, .channels = 40, .heads = 1, .hidden = 50});
  const Network resnet = test::random_network({.blocks = 1, .channels = kOddChannels});
  if (name == Layer::kName)
    return {around(random, {random.layer(35, 1, kOddChannels, kRelu), random.layer(7, 9, 35)}, 7), resnet};
  if (name == Norm::kName) return {in_block(random.norm(kOddChannels, kSwish)), attention};
  if (name == RmsNorm::kName) return {in_block(RmsNorm{kOddChannels, 0.01F}), attention};
  if (name == SquareBias::kName) return {in_block(random.square_bias(kOddChannels, kNone)), resnet};
  if (name == SqueezeExcitation::kName) return {in_block(random.excitation(kOddChannels, kSwish))};
  if (name == Attention::kName) return {around(random, {random.attention(3, kOddChannels)}, 96), attention};
  if (name == SwiGlu::kName) return {in_block(random.swiglu(kOddChannels, kOddChannels)), attention};
  if (name == Residual::kName) {
    const Residual narrow{{random.layer(8, 9, 8, kRelu), random.layer(8, 9, 8)}, kSwish};
    const Residual nested{{random.layer(8, 1, kOddChannels), narrow, random.layer(kOddChannels, 1, 8)}, kRelu};
    return {around(random, {nested, Residual{{nested}}}), resnet};
  }
  return {};
}

// "cpu" or one of kKernels, and an operation's name.
using BackendAndOperation = std::pair<std::string_view, std::string_view>;

Support support_of(std::string_view backend) {
  return backend == "cpu" ? cpu_support() : std::ranges::find(gpu_backends(), backend, &GpuBackend::name)->support;
}

std::vector<BackendAndOperation> all_named_operations() {
  std::vector<std::string_view> backends = {"cpu"};
  for (const GpuBackend& backend : gpu_backends()) backends.push_back(backend.name);
  std::vector<BackendAndOperation> pairs;
  for (const std::string_view backend : backends) {
    for (const std::string_view operation : support_of(backend).operations) pairs.emplace_back(backend, operation);
  }
  return pairs;
}

class NamedOperation : public ::testing::TestWithParam<BackendAndOperation> {};

TEST_P(NamedOperation, MatchesItsDefinition) {
  const auto [backend, operation] = GetParam();
  const Support support = support_of(backend);
  const bool has_fp32 = support.precisions.contains("fp32");
  const Settings settings{.precision = has_fp32 ? "fp32" : "fp16-tc", .kernel = std::string(backend), .sums = "fp32"};
  std::vector<Network> networks = networks_with(operation);
  std::erase_if(networks,
                [&](const Network& network) { return !support.refusal(network, settings.precision).empty(); });
  ASSERT_FALSE(networks.empty());
  if (const std::string reason = backend == "cpu" ? "" : test::reason_to_skip(settings); !reason.empty())
    GTEST_SKIP() << reason;

  const Network& network = networks.front();
  ASSERT_TRUE(network.operations().contains(operation));
  const auto positions = test::random_positions(7, 2);
  const auto evaluator = backend == "cpu" ? test::on_cpu(network) : test::on_gpu(network, settings, 2);
  const std::vector<test::Outputs> actual = test::evaluate_all(*evaluator->make_batch(), positions, 2);
  test::expect_close(actual,
                     {test::plain::evaluate(network, positions[0]), test::plain::evaluate(network, positions[1])},
                     has_fp32 ? test::Tolerance{1e-5, 2e-5} : test::Tolerance{1e-3, 3e-3});
}

INSTANTIATE_TEST_SUITE_P(Backends, NamedOperation, ::testing::ValuesIn(all_named_operations()), [](const auto& pair) {
  std::string name = fmt::format("{}_{}", pair.param.first, pair.param.second);
  std::ranges::replace_if(
      name, [](char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
});

TEST(Operations, TheCpuNamesEveryKind) { EXPECT_EQ(cpu_support().operations.size(), std::variant_size_v<Operation>); }

TEST(Operations, OneThatDoesNotFitItsInputIsAnError) {
  test::RandomOperations random;
  EXPECT_ERROR(result_of(random.layer(4, 9, 5), {kSquares, 6}), "a layer for 5 channels gets 6");
  EXPECT_ERROR(result_of(random.layer(4, 9, 5), {1, 5}), "a layer for 81 squares gets 1");
  EXPECT_ERROR(result_of(Residual{{random.layer(4, 1, 5)}}, {kSquares, 5}),
               "a block's branch turns 81x5 numbers into 81x4");
  EXPECT_ERROR(result_of(SwiGlu{random.layer(4, 1, 5), random.layer(3, 1, 5)}, {kSquares, 5}), "differ");
}

TEST(Operations, NineAttentionBlocksOf192Take238MillionMultiplications) {
  const auto millions = [](const Network& network) { return network.flops() / 2e6; };
  const Network attention = test::random_attention_network({.blocks = 1, .channels = 192, .heads = 6, .hidden = 256});
  const Network empty = test::random_attention_network({.blocks = 0, .channels = 192});
  EXPECT_NEAR(9 * (millions(attention) - millions(empty)), 238, 0.5);
  EXPECT_EQ(attention.summary(), "1x192 attention, entering-king planes");
}

}  // namespace
}  // namespace tokin::nn
