// The mma kernels' own source, and their arranged weights, without a GPU.
#include <gmock/gmock.h>

#include "engine/formats/sfen.h"
#include "nn/backends/tower/attention/arrangement.h"
#include "nn/backends/tower/mma/arrangement.h"
#include "nn/quantization.h"
#include "tests/support/emulated_gpu/kernels.h"
#include "tests/support/gpu.h"
#include "tests/support/random_games.h"

namespace tokin::nn::tower {
namespace {

test::Outputs on_emulated_gpu(const Network& network, mma::Arithmetic arithmetic, const Position& position) {
  const Format format = mma::format_of(arithmetic);
  const Network rounded = format == Format::kFp16 ? network : quantized(network, format);
  const Tower tower = recognise(rounded);
  PackedNetwork packed = pack(tower, format);
  const Bytes layers = tower.has_attention() ? attention::arrange(tower, packed) : mma::arrange(packed);
  const Request request = test::request_of(position);
  Response response{};
  std::vector<std::uint16_t> dense_inputs(packed.shape.dense_inputs());
  int finished_boards = 0;
  test::emulate_kernel(arithmetic,
                       {packed.shape, layers.data(), packed.terms.data(), packed.policy_bias.data(),
                        packed.dense_weights.data(), packed.dense_units.data()},
                       {1, &request, &response, dense_inputs.data(), &finished_boards});
  return test::outputs_of(request, response);
}

void expect_agreement(const test::AttentionLayout& layout, mma::Arithmetic arithmetic, test::Tolerance tolerance) {
  const Network network = test::random_attention_network(layout);
  const auto positions = test::random_positions(4, 1);
  test::expect_close({on_emulated_gpu(network, arithmetic, positions[0])},
                     test::evaluate_all(*test::on_cpu(network)->make_batch(), positions, 1), tolerance);
}

constexpr test::AttentionLayout kFull = {.blocks = 2, .channels = 192, .heads = 6, .hidden = 256};
constexpr test::AttentionLayout kPadded = {.blocks = 2, .channels = 150, .heads = 3, .hidden = 100};

TEST(EmulatedAttention, WithFp32Sums) { expect_agreement(kFull, mma::Arithmetic::kFp32Sums, {1e-3, 3e-3}); }
TEST(EmulatedAttention, WithFp16Sums) { expect_agreement(kPadded, mma::Arithmetic::kFp16Sums, {2e-3, 8e-3}); }
TEST(EmulatedAttention, WithoutTensorCores) { expect_agreement(kPadded, mma::Arithmetic::kCudaCores, {2e-3, 8e-3}); }
TEST(EmulatedAttention, InInt8) {
  for (const test::AttentionLayout& layout : {kFull, kPadded})
    expect_agreement(layout, mma::Arithmetic::kInt8, {2e-2, 8e-2});
}

// The drops give a logit on nearly every square.
void expect_resnet_agreement(int channels, mma::Arithmetic arithmetic, float tolerance) {
  const Network network = test::random_network({.blocks = 1, .channels = channels, .flags = kEnteringKingFlags});
  const Position position = parse_sfen("9/9/9/4k4/9/4K4/9/9/9 b RBGS 1");
  const test::Outputs actual = on_emulated_gpu(network, arithmetic, position);
  const test::Outputs expected = test::evaluate_all(*test::on_cpu(network)->make_batch(), {&position, 1}, 1)[0];
  EXPECT_NEAR(actual.value, expected.value, tolerance);
  EXPECT_THAT(actual.logits, ::testing::Pointwise(::testing::FloatNear(tolerance), expected.logits));
}

TEST(EmulatedResnet, WithRowsInGroups) { expect_resnet_agreement(192, mma::Arithmetic::kFp16Sums, 1e-2); }
TEST(EmulatedResnet, WithSharedTiles) { expect_resnet_agreement(224, mma::Arithmetic::kFp32Sums, 2e-3); }
TEST(EmulatedResnet, WithSharedTilesInInt8) { expect_resnet_agreement(224, mma::Arithmetic::kInt8, 5e-2); }
TEST(EmulatedResnet, WithSharedTilesWithoutTensorCores) {
  expect_resnet_agreement(224, mma::Arithmetic::kCudaCores, 1e-2);
}

}  // namespace
}  // namespace tokin::nn::tower
