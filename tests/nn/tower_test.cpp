#include <gtest/gtest.h>

#include <future>

#include "engine/formats/sfen.h"
#include "nn/backends/tower/backends.h"
#include "tests/support/errors.h"
#include "tests/support/evaluations.h"
#include "tests/support/gpu.h"
#include "tests/support/random_games.h"
#include "tests/support/random_network.h"
#include "tests/support/tower_emulator.h"

namespace tokin::nn::tower {
namespace {

using Results = std::vector<test::Outputs>;

// Every width of the kernel, padded and not, and both parities of depth.
constexpr std::array kTowerLayouts = {
    test::Layout{.blocks = 0, .channels = 192},
    test::Layout{.blocks = 1, .channels = 192},
    test::Layout{.blocks = 2, .channels = 40},
    test::Layout{.blocks = 3, .channels = 128, .activation = Activation::kSwish, .flags = kEnteringKingFlags},
    test::Layout{.blocks = 2, .channels = 224},
    test::Layout{.blocks = 1, .channels = 256, .activation = Activation::kSwish}};

Results on_cpu(const Network& network, std::span<const Position> positions) {
  return test::evaluate_all(*test::on_cpu(network)->make_batch(), positions, 16);
}

Results emulated(const Network& network, Format format, std::span<const Position> positions) {
  const PackedNetwork packed = test::packed_in(network, format);
  const test::TowerEmulator emulator(packed);
  Results results;
  for (const Position& position : positions) {
    const Request request = test::request_of(position);
    results.push_back(test::outputs_of(request, emulator.run(request)));
  }
  return results;
}

using test::expect_close;
using test::Tolerance;

constexpr Tolerance kFp32SumsTolerance = {2e-4, 1e-3};
constexpr Tolerance kFp16SumsTolerance = {6e-4, 5e-3};
constexpr Tolerance kFp8Tolerance = {5e-3, 5e-2};
constexpr Tolerance kInt8Tolerance = {5e-3, 2.5e-2};

TEST(Fp8, RoundsToTheNearestWithTiesToEven) {
  EXPECT_EQ(from_fp8(0x01), 1.0F / 512);
  EXPECT_EQ(from_fp8(0x38), 1);
  EXPECT_EQ(from_fp8(0xFE), -448);
  EXPECT_EQ(to_fp8(1e9F), 0x7E);
  for (std::uint8_t code = 0; code < 0x7E; ++code) {
    const float middle = (from_fp8(code) + from_fp8(code + 1)) / 2;
    EXPECT_EQ(to_fp8(from_fp8(code)), code);
    EXPECT_EQ(to_fp8(std::nextafter(middle, 0.0F)), code);
    EXPECT_EQ(to_fp8(middle), code + code % 2);
    EXPECT_EQ(to_fp8(-std::nextafter(middle, kLargestFp8)), 128 + code + 1);
  }
}

TEST(TowerSupport, NamesWhatDoesNotFit) {
  for (const GpuBackend& backend : {hopper_backend(), mma_backend()}) {
    const auto refusal = [&](const Network& network) { return backend.support.refusal(network, "fp16-tc"); };
    EXPECT_EQ(refusal(test::random_network({.blocks = 0, .channels = 256})), "");
    EXPECT_EQ(refusal(test::random_network({.blocks = 0, .channels = 257})), "the network has more than 256 channels");
    EXPECT_EQ(refusal(test::random_network({.gated = true})), "it has no squeeze-and-excitation");
    EXPECT_NE(refusal(test::random_network({.pre_activation = true})), "");
    Network network = test::random_network({});
    test::block_of(network, 2).activation = Activation::kSwish;
    EXPECT_EQ(refusal(network), "the network has several kinds of activation in its trunk");
    test::block_of(network, 2).branch.pop_back();
    EXPECT_EQ(refusal(network), "the network has blocks other than two 3x3 convolutions of one width");
  }
}

TEST(TowerSupport, NamesWhatDoesNotFitAnAttentionNetwork) {
  const auto refusal = [](const Network& network) { return mma_backend().support.refusal(network, "int8-tc"); };
  const auto with = [](int heads, int hidden) { return test::random_attention_network({1, 192, heads, hidden}); };
  EXPECT_EQ(hopper_backend().support.refusal(with(1, 8), "fp16-tc"), "it has no RMS norm");
  EXPECT_EQ(refusal(with(6, 256)), "");
  EXPECT_EQ(refusal(with(7, 8)), "the network has more than 6 heads");
  EXPECT_EQ(refusal(with(1, 257)), "the network has feed-forward layers wider than 256");
  Network network = with(1, 8);
  std::get<Layer>(test::block_of(network, 3).branch[2]).bias[5] = 1;
  EXPECT_EQ(refusal(network), "the network has blocks other than attention and SwiGLU in turn, without biases");
}

TEST(TowerPacking, KeepsTheFunctionOfEveryLayout) {
  const auto positions = test::random_positions(3, 2);
  for (const test::Layout& layout : kTowerLayouts) {
    const Network network = test::random_network(layout);
    SCOPED_TRACE(network.summary());
    const Results expected = on_cpu(network, positions);
    expect_close(emulated(network, Format::kFp16, positions), expected, kFp32SumsTolerance);
    expect_close(emulated(network, Format::kFp8, positions), expected, kFp8Tolerance);
    expect_close(emulated(network, Format::kInt8, positions), expected, kInt8Tolerance);
  }
}

TEST(TowerPacking, EightBitsCopeWithChannelsOfAnySize) {
  const auto positions = test::random_positions(5, 3);
  Network network = test::random_network({});
  const Results expected = on_cpu(network, positions);
  // ReLU lets a factor through, so the second layer can undo it.
  const auto factor = [](std::size_t channel) { return channel % 2 == 0 ? 1e4F : 1e-4F; };
  for (const int place : {1, 2}) {
    Residual& block = test::block_of(network, place);
    auto& first = std::get<Layer>(block.branch[0]);
    auto& second = std::get<Layer>(block.branch[1]);
    for (int channel = 0; channel < first.outputs; ++channel) first.bias[channel] *= factor(channel);
    for (std::size_t index = 0; index < first.weights.size(); ++index) {
      first.weights[index] *= factor(index / first.index(1, 0, 0));
      second.weights[index] /= factor(index % first.outputs);
    }
  }
  expect_close(emulated(network, Format::kFp8, positions), expected, kFp8Tolerance);
  expect_close(emulated(network, Format::kInt8, positions), expected, kInt8Tolerance);
}

struct Mode {
  std::string name;
  Settings settings;
  Tolerance tolerance;

  friend std::ostream& operator<<(std::ostream& stream, const Mode& mode) { return stream << mode.name; }
};

// The code of every architecture, as far as one card can run it.
std::vector<Mode> all_modes() {
  std::vector<Mode> modes = {{"tower_fp16", {.kernel = "tower"}, kFp32SumsTolerance},
                             {"tower_fp8", {.precision = "fp8-tc", .kernel = "tower"}, kFp8Tolerance},
                             {"cuda_cores", {.precision = "fp16", .kernel = "mma"}, kFp16SumsTolerance}};
  for (const std::string_view name : kArchitectures) {
    const std::string architecture(name);
    const auto mma = [&](const char* precision, const char* sums) {
      return Settings{.precision = precision, .kernel = "mma", .sums = sums, .architecture = architecture};
    };
    modes.push_back({architecture + "_fp32_sums", mma("fp16-tc", "fp32"), kFp32SumsTolerance});
    modes.push_back({architecture + "_fp16_sums", mma("fp16-tc", "fp16"), kFp16SumsTolerance});
    modes.push_back({architecture + "_int8", mma("int8-tc", "auto"), kInt8Tolerance});
  }
  return modes;
}

class TowerKernel : public ::testing::TestWithParam<Mode> {
 protected:
  void SetUp() override {
    if (const std::string reason = test::reason_to_skip(GetParam().settings); !reason.empty()) GTEST_SKIP() << reason;
  }

  static std::unique_ptr<Evaluator> on_gpu(const Network& network, int batch_size) {
    return test::on_gpu(network, GetParam().settings, batch_size);
  }
};

TEST_P(TowerKernel, AgreesWithTheCpuOnEveryLayout) {
  const auto positions = test::random_positions(1, 30);
  for (const test::Layout& layout : kTowerLayouts) {
    const Network network = test::random_network(layout);
    SCOPED_TRACE(network.summary());
    expect_close(test::evaluate_all(*on_gpu(network, 13)->make_batch(), positions, 13), on_cpu(network, positions),
                 GetParam().tolerance);
  }
}

// Random games reach few of the squares that the layout treats apart, such as the corners.
TEST_P(TowerKernel, AgreesWithTheCpuOnEverySquare) {
  const Position position = parse_sfen("9/9/9/4k4/9/4K4/9/9/9 b RBGS 1");
  const Network network = test::random_network({.blocks = 3, .channels = 192, .activation = Activation::kSwish});
  const test::Outputs actual = test::evaluate_all(*on_gpu(network, 1)->make_batch(), {&position, 1}, 1)[0];
  const test::Outputs expected = on_cpu(network, {&position, 1})[0];
  EXPECT_THAT(actual.logits,
              ::testing::Pointwise(::testing::FloatNear(2 * GetParam().tolerance.logits), expected.logits));
}

TEST_P(TowerKernel, FindsTheFirstOfTheBestLabels) {
  const auto positions = test::random_positions(1, 1);
  Network network = test::random_network({});
  std::ranges::fill(std::get<Layer>(network.heads.policy[0]).weights, 0.0F);
  for (const int label : {0, 80, 1000, kLabels - 1}) {
    for (int other = 0; other < kLabels; ++other)
      test::policy_bias_of(network)[other % kSquares * kPolicyChannels + other / kSquares] = other < label ? -2 : -1;
    EXPECT_EQ(test::evaluate_all(*on_gpu(network, 1)->make_batch(), positions, 1)[0].best_label, label);
  }
}

void expect_the_same_in_any_batch(Evaluator& evaluator) {
  const auto positions = test::random_positions(2, kMaxBatchSize);
  const Results together = test::evaluate_all(*evaluator.make_batch(), positions, kMaxBatchSize);
  std::vector<std::future<bool>> matches;
  for (const int size : {1, 7, 128, 133}) {
    matches.push_back(std::async(std::launch::async, [&, size] {
      return test::evaluate_all(*evaluator.make_batch(), positions, size) == together;
    }));
  }
  for (auto& match : matches) EXPECT_TRUE(match.get());
}

TEST_P(TowerKernel, AResultDoesNotDependOnItsBatch) {
  expect_the_same_in_any_batch(*on_gpu(test::random_network({.channels = 192}), kMaxBatchSize));
}

TEST_P(TowerKernel, SaysWhenABatchIsReady) {
  EXPECT_TRUE(test::becomes_ready(*on_gpu(test::random_network({}), 1)->make_batch()));
}

TEST_P(TowerKernel, ANonFiniteResultIsAnError) {
  Network network = test::random_network({});
  test::stem_of(network).bias[3] = 1e6F;
  EXPECT_ERROR(on_gpu(network, 1), "not finite");
}

INSTANTIATE_TEST_SUITE_P(Modes, TowerKernel, ::testing::ValuesIn(all_modes()), ::testing::PrintToStringParamName());

class AttentionTower : public TowerKernel {};

// The softmax magnifies rounding errors, the more so as these networks' attention is sharp.
Tolerance for_attention(Tolerance tolerance) { return {8 * tolerance.value, 5 * tolerance.logits}; }

TEST_P(AttentionTower, AgreesWithTheCpuOnEveryLayout) {
  auto positions = test::random_positions(1, 14);
  positions.push_back(parse_sfen("9/9/9/4k4/9/4K4/9/9/9 b RBGS 1"));
  for (const test::AttentionLayout& layout : std::vector<test::AttentionLayout>{
           {3, 192, 4, 256}, {2, 192, 6, 256}, {2, 150, 3, 100}, {1, 40, 1, 200}, {2, 256, 8, 384}}) {
    const Network network = test::random_attention_network(layout);
    SCOPED_TRACE(network.summary());
    if (layout.channels > 192 && GetParam().settings.architecture == "turing") {
      EXPECT_ERROR(on_gpu(network, 13), "more shared memory than Turing has");
      continue;
    }
    expect_close(test::evaluate_all(*on_gpu(network, 13)->make_batch(), positions, 13), on_cpu(network, positions),
                 for_attention(GetParam().tolerance));
  }
}

TEST_P(AttentionTower, AResultDoesNotDependOnItsBatch) {
  expect_the_same_in_any_batch(*on_gpu(test::random_attention_network({2, 192, 6, 256}), kMaxBatchSize));
}

std::vector<Mode> mma_modes() {
  std::vector<Mode> modes = all_modes();
  std::erase_if(modes, [](const Mode& mode) { return mode.settings.kernel != "mma"; });
  return modes;
}

INSTANTIATE_TEST_SUITE_P(Modes, AttentionTower, ::testing::ValuesIn(mma_modes()), ::testing::PrintToStringParamName());

}  // namespace
}  // namespace tokin::nn::tower
