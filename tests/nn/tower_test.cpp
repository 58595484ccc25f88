#include <gtest/gtest.h>

#include <future>

#include "engine/formats/sfen.h"
#include "nn/backends/cpu/cpu_evaluator.h"
#include "nn/backends/tower/backends.h"
#include "nn/encoding.h"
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
  return test::evaluate_all(*make_cpu_evaluator(network, {.batch_size = 16})->make_batch(), positions, 16);
}

Results emulated(const Network& network, Format format, std::span<const Position> positions) {
  const PackedNetwork packed = pack(network, format);
  const test::TowerEmulator emulator(packed);
  Results results;
  for (const Position& position : positions) {
    Request request{};
    encode_position(position, request.features);
    for (const Move move : legal_moves(position))
      request.labels[request.move_count++] = static_cast<std::uint16_t>(move_label(position.mover(), move));
    const Response response = emulator.run(request);
    results.push_back({response.value, {response.logits, response.logits + request.move_count}, response.best_label});
  }
  return results;
}

// Of values, and relative, of logits.
struct Tolerance {
  double value;
  double logits;
};
constexpr Tolerance kFp32SumsTolerance = {2e-4, 1e-3};
constexpr Tolerance kFp16SumsTolerance = {6e-4, 5e-3};
constexpr Tolerance kFp8Tolerance = {5e-3, 5e-2};
constexpr Tolerance kInt8Tolerance = {5e-3, 2.5e-2};

void expect_close(const Results& actual, const Results& expected, Tolerance tolerance) {
  double squared_error = 0;
  double squared_size = 0;
  for (std::size_t index = 0; index < expected.size(); ++index) {
    EXPECT_NEAR(actual[index].value, expected[index].value, tolerance.value);
    for (std::size_t move = 0; move < expected[index].logits.size(); ++move) {
      squared_error += std::pow(actual[index].logits[move] - expected[index].logits[move], 2);
      squared_size += std::pow(expected[index].logits[move], 2);
    }
  }
  EXPECT_LT(std::sqrt(squared_error / squared_size), tolerance.logits);
}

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
    EXPECT_EQ(refusal(test::random_network({.gated = true})), "the network has squeeze-and-excitation");
    EXPECT_EQ(refusal(test::random_network({.pre_activation = true})), "the network has pre-activation blocks");
    Network network = test::random_network({});
    network.blocks[1].activation = Activation::kSwish;
    EXPECT_EQ(refusal(network), "the network has several kinds of activation in its trunk");
    network.blocks[1].branch.pop_back();
    EXPECT_EQ(refusal(network), "the network has blocks other than two 3x3 convolutions");
  }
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
  for (Block& block : network.blocks) {
    auto& first = std::get<Layer>(block.branch[0]);
    auto& second = std::get<Layer>(block.branch[1]);
    for (int channel = 0; channel < network.channels(); ++channel) first.bias[channel] *= factor(channel);
    for (std::size_t index = 0; index < first.weights.size(); ++index) {
      first.weights[index] *= factor(index / first.index(1, 0, 0));
      second.weights[index] /= factor(index % network.channels());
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

class Tower : public ::testing::TestWithParam<Mode> {
 protected:
  void SetUp() override {
    if (const std::string reason = test::reason_to_skip(GetParam().settings); !reason.empty()) GTEST_SKIP() << reason;
  }

  static std::unique_ptr<Evaluator> on_gpu(const Network& network, int batch_size) {
    return test::on_gpu(network, GetParam().settings, batch_size);
  }
};

TEST_P(Tower, AgreesWithTheCpuOnEveryLayout) {
  const auto positions = test::random_positions(1, 30);
  for (const test::Layout& layout : kTowerLayouts) {
    const Network network = test::random_network(layout);
    SCOPED_TRACE(network.summary());
    expect_close(test::evaluate_all(*on_gpu(network, 13)->make_batch(), positions, 13), on_cpu(network, positions),
                 GetParam().tolerance);
  }
}

// Random games reach few of the squares that the layout treats apart, such as the corners.
TEST_P(Tower, AgreesWithTheCpuOnEverySquare) {
  const Position position = parse_sfen("9/9/9/4k4/9/4K4/9/9/9 b RBGS 1");
  const Network network = test::random_network({.blocks = 3, .channels = 192, .activation = Activation::kSwish});
  const test::Outputs actual = test::evaluate_all(*on_gpu(network, 1)->make_batch(), {&position, 1}, 1)[0];
  const test::Outputs expected = on_cpu(network, {&position, 1})[0];
  EXPECT_THAT(actual.logits,
              ::testing::Pointwise(::testing::FloatNear(2 * GetParam().tolerance.logits), expected.logits));
}

TEST_P(Tower, FindsTheFirstOfTheBestLabels) {
  const auto positions = test::random_positions(1, 1);
  Network network = test::random_network({});
  std::ranges::fill(network.policy.weights, 0.0F);
  for (const int label : {0, 80, 1000, kLabels - 1}) {
    std::fill_n(network.policy_bias.begin(), label, -2.0F);
    std::fill(network.policy_bias.begin() + label, network.policy_bias.end(), -1.0F);
    EXPECT_EQ(test::evaluate_all(*on_gpu(network, 1)->make_batch(), positions, 1)[0].best_label, label);
  }
}

TEST_P(Tower, AResultDoesNotDependOnItsBatch) {
  const auto positions = test::random_positions(2, kMaxBatchSize);
  const auto evaluator = on_gpu(test::random_network({.channels = 192}), kMaxBatchSize);
  const Results together = test::evaluate_all(*evaluator->make_batch(), positions, kMaxBatchSize);
  std::vector<std::future<bool>> matches;
  for (const int size : {1, 7, 128, 133}) {
    matches.push_back(std::async(std::launch::async, [&, size] {
      return test::evaluate_all(*evaluator->make_batch(), positions, size) == together;
    }));
  }
  for (auto& match : matches) EXPECT_TRUE(match.get());
}

TEST_P(Tower, SaysWhenABatchIsReady) {
  EXPECT_TRUE(test::becomes_ready(*on_gpu(test::random_network({}), 1)->make_batch()));
}

TEST_P(Tower, ANonFiniteResultIsAnError) {
  Network network = test::random_network({});
  network.stem.bias[3] = 1e6F;
  EXPECT_ERROR(on_gpu(network, 1), "not finite");
}

INSTANTIATE_TEST_SUITE_P(Modes, Tower, ::testing::ValuesIn(all_modes()), ::testing::PrintToStringParamName());

}  // namespace
}  // namespace tokin::nn::tower
