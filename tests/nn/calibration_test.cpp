#include "nn/calibration.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "engine/formats/sfen.h"
#include "nn/backends/cpu/cpu_evaluator.h"
#include "tests/support/evaluations.h"
#include "tests/support/random_games.h"
#include "tests/support/random_network.h"

namespace tokin::nn {
namespace {

std::vector<test::Outputs> outputs_in(const char* precision, const Network& network,
                                      std::span<const Position> positions) {
  return test::evaluate_all(*make_cpu_evaluator(network, {.cpu_precision = precision})->make_batch(), positions, 1);
}

TEST(Calibration, TheSampleForAttentionHasFullHandsAndEnteredKings) {
  // The eighth pawn in hand, and the king in the opponent's camp.
  for (const int flag : {7, kBasicFlags}) {
    Network network = test::random_attention_network({.blocks = 1, .channels = 32, .heads = 1, .hidden = 32});
    Layer& stem = test::stem_of(network) = Layer::zeros(32, 9, network.stem().inputs);
    stem.weights[stem.index(0, 4, kBoardPlanes + flag)] = -2;
    const std::vector<float> largest = calibrate(network).front().largest;
    EXPECT_EQ(largest[0], 2) << flag;
    EXPECT_EQ(largest[1], 0);
  }
}

TEST(Calibration, AChannelThatTheSampleNeverShowsIsNotClipped) {
  Network network = test::random_attention_network({.blocks = 1, .channels = 32, .heads = 1, .hidden = 32});
  // Channel 0 is zero unless the mover holds both rooks and both bishops.
  Layer& stem = test::stem_of(network);
  std::fill_n(stem.weights.begin(), stem.index(1, 0, 0), 0);
  stem.bias[0] = 0;
  for (const int flag : {25, 27}) stem.weights[stem.index(0, 4, kBoardPlanes + flag)] = 1;
  SquareBias& bias = std::get<SquareBias>(network.trunk[1]);
  bias.activation = Activation::kRelu;
  for (int square = 0; square < kSquares; ++square) bias.bias[square * 32] = -1;
  ASSERT_EQ(calibrate(network)[2].largest[0], 0);

  const std::vector positions = {parse_sfen("lnsgkgsnl/9/ppppppppp/9/9/9/PPPPPPPPP/9/LNSGKGSNL b 2R2B 1")};
  test::expect_close(outputs_in("int8", network, positions), outputs_in("fp32", network, positions), {0.003, 0.02});
}

// Random weights give SwiGLUs large results, and so far larger errors than trained ones have.
TEST(Calibration, Int8StaysCloseToFp32AtFullWidth) {
  const auto positions = test::random_positions(1, 4);
  for (const test::AttentionLayout layout : {test::AttentionLayout{2, 192, 4, 256}, {2, 192, 6, 256}}) {
    const Network network = test::random_attention_network(layout);
    test::expect_close(outputs_in("int8", network, positions), outputs_in("fp32", network, positions), {0.02, 0.08});
  }
}

}  // namespace
}  // namespace tokin::nn
