#ifdef TOKIN_HAS_CUDA

#include <gtest/gtest.h>

#include <future>

#include "nn/cpu/cpu_evaluator.h"
#include "nn/cuda/backend.h"
#include "nn/encoding.h"
#include "tests/support/errors.h"
#include "tests/support/evaluations.h"
#include "tests/support/random_games.h"
#include "tests/support/random_network.h"
#include "tests/support/tower_emulator.h"

namespace tokin::nn::cuda::tower {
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
  test::TowerEmulator emulator(packed);
  Results results;
  for (const Position& position : positions) {
    Request request{};
    encode_position(position, request.features);
    for (const Move move : legal_moves(position))
      request.labels[request.move_count++] = static_cast<std::uint16_t>(move_label(position.mover(), move));
    const Response response = emulator.run(request);
    results.push_back({response.value, {response.logits, response.logits + request.move_count}, response.best_label});
  }
  // A producer that sent more or fewer would hang the kernel.
  std::vector<int> tiles(packed.shape.slices, packed.shape.trunk_tiles);
  tiles[0] = packed.shape.stream_tiles();
  EXPECT_EQ(emulator.tiles_read(), tiles);
  return results;
}

void expect_close(const Results& actual, const Results& expected, Format format) {
  double squared_error = 0;
  double squared_size = 0;
  for (std::size_t index = 0; index < expected.size(); ++index) {
    EXPECT_NEAR(actual[index].value, expected[index].value, format == Format::kFp16 ? 2e-4 : 5e-3);
    for (std::size_t move = 0; move < expected[index].logits.size(); ++move) {
      squared_error += std::pow(actual[index].logits[move] - expected[index].logits[move], 2);
      squared_size += std::pow(expected[index].logits[move], 2);
    }
  }
  EXPECT_LT(std::sqrt(squared_error / squared_size), format == Format::kFp16 ? 1e-3 : 5e-2);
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

TEST(TowerPacking, NamesWhatDoesNotFit) {
  EXPECT_EQ(misfit(test::random_network({.blocks = 0, .channels = 256})), "");
  EXPECT_EQ(misfit(test::random_network({.blocks = 0, .channels = 257})), "more than 256 channels");
  EXPECT_EQ(misfit(test::random_network({.gated = true})), "squeeze-and-excitation");
  EXPECT_EQ(misfit(test::random_network({.pre_activation = true})), "pre-activation blocks");
  Network mixed = test::random_network({});
  mixed.blocks[1].activation = Activation::kSwish;
  EXPECT_EQ(misfit(mixed), "several kinds of activation in its trunk");
}

TEST(TowerPacking, KeepsTheFunctionOfEveryLayout) {
  const auto positions = test::random_positions(3, 2);
  for (const test::Layout& layout : kTowerLayouts) {
    const Network network = test::random_network(layout);
    SCOPED_TRACE(network.summary());
    const Results expected = on_cpu(network, positions);
    for (const Format format : {Format::kFp16, Format::kFp8})
      expect_close(emulated(network, format, positions), expected, format);
  }
}

// As in every imported network.
Network with_flags_on_one_tap(Network network) {
  Layer& stem = network.stem;
  for (std::size_t index = 0; index < stem.weights.size(); ++index) {
    if (index % stem.inputs >= kBoardPlanes && index / stem.inputs % stem.taps != 4) stem.weights[index] = 0;
  }
  return network;
}

TEST(TowerPacking, LeavesOutKernelRowsThatFlagsDoNotUse) {
  const auto positions = test::random_positions(4, 3);
  const Network whole = test::random_network({.flags = kEnteringKingFlags});
  const Network network = with_flags_on_one_tap(whole);
  EXPECT_LT(pack(network, Format::kFp16).shape.trunk_tiles, pack(whole, Format::kFp16).shape.trunk_tiles);
  expect_close(emulated(network, Format::kFp16, positions), on_cpu(network, positions), Format::kFp16);
}

TEST(TowerPacking, Fp8CopesWithChannelsOfAnySize) {
  const auto positions = test::random_positions(5, 3);
  Network network = test::random_network({});
  const Results expected = on_cpu(network, positions);
  // ReLU lets a factor through, so the second layer can undo it.
  const auto factor = [](std::size_t channel) { return channel % 2 == 0 ? 1e4F : 1e-4F; };
  for (Block& block : network.blocks) {
    for (int channel = 0; channel < network.channels(); ++channel) block.first.bias[channel] *= factor(channel);
    for (std::size_t index = 0; index < block.first.weights.size(); ++index) {
      block.first.weights[index] *= factor(index / block.first.index(1, 0, 0));
      block.second.weights[index] /= factor(index % network.channels());
    }
  }
  expect_close(emulated(network, Format::kFp8, positions), expected, Format::kFp8);
}

class Tower : public ::testing::TestWithParam<Format> {
 protected:
  void SetUp() override {
    if (const std::string obstacle = tokin_cuda_backend()->obstacle(); !obstacle.empty())
      GTEST_SKIP() << "no GPU: " << obstacle;
    try {
      on_gpu(test::random_network({}), 1);
    } catch (const Error& error) {
      if (std::string_view(error.what()).ends_with("not a Hopper GPU")) GTEST_SKIP() << error.what();
      throw;
    }
  }

  static std::unique_ptr<Evaluator> on_gpu(const Network& network, int batch_size, const char* kernel = "tower") {
    const char* precision = GetParam() == Format::kFp16 ? "fp16-tc" : "fp8-tc";
    return tokin_cuda_backend()->make_evaluator(
        network, {.precision = precision, .kernel = kernel, .batch_size = batch_size}, 0);
  }
};

TEST_P(Tower, AgreesWithTheCpuOnEveryLayout) {
  const auto positions = test::random_positions(1, 60);
  for (const test::Layout& layout : kTowerLayouts) {
    for (const Network& network : {test::random_network(layout), with_flags_on_one_tap(test::random_network(layout))}) {
      SCOPED_TRACE(network.summary());
      expect_close(test::evaluate_all(*on_gpu(network, 13)->make_batch(), positions, 13), on_cpu(network, positions),
                   GetParam());
    }
  }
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

TEST_P(Tower, IsChosenWhereItFits) {
  const Network plain = test::random_network({.channels = 128});
  const Network gated = test::random_network({.gated = true});
  EXPECT_THAT(on_gpu(plain, 0, "auto")->description(), ::testing::HasSubstr("tower kernel"));
  EXPECT_ERROR(on_gpu(gated, 1), "the network has squeeze-and-excitation");
  if (GetParam() == Format::kFp16) {
    EXPECT_THAT(on_gpu(gated, 1, "auto")->description(), ::testing::HasSubstr("cuDNN"));
  } else {
    EXPECT_ERROR(on_gpu(gated, 1, "auto"), "fp8-tc needs the tower kernel");
    EXPECT_ERROR(on_gpu(plain, 1, "cudnn"), "fp8-tc needs the tower kernel");
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, Tower, ::testing::Values(Format::kFp16, Format::kFp8));

}  // namespace
}  // namespace tokin::nn::cuda::tower

#endif
