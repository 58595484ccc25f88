#include <gtest/gtest.h>

#include <atomic>

#include <future>

#include "engine/formats/sfen.h"
#include "nn/backends/cpu/cpu_evaluator.h"
#include "nn/backends/cpu/instruction_set.h"
#include "nn/backends/cpu/workers.h"
#include "nn/cache.h"
#include "nn/encoding.h"
#include "nn/logit_codes.h"
#include "nn/quantization.h"
#include "tests/support/errors.h"
#include "tests/support/evaluations.h"
#include "tests/support/random_games.h"
#include "tests/support/random_network.h"

namespace tokin::nn {
namespace {

std::vector<std::uint8_t> codes_of(const std::vector<float>& logits) {
  std::vector<std::uint8_t> codes(logits.size());
  encode_logits(logits, codes.data());
  return codes;
}

TEST(Encoding, LabelsAreDlshogis) {
  EXPECT_EQ(move_label(kBlack, parse_usi_move("7g7f")), 59);
  EXPECT_EQ(move_label(kWhite, parse_usi_move("3c3d")), 59);
  EXPECT_EQ(move_label(kBlack, parse_usi_move("8h2b+")), 982);
  EXPECT_EQ(move_label(kBlack, parse_usi_move("2i1g")), 735);
  EXPECT_EQ(move_label(kWhite, parse_usi_move("B*4e")), 1993);
  EXPECT_EQ(move_label(kBlack, parse_usi_move("G*5b")), 2143);
}

TEST(Encoding, FlagsAreDlshogis) {
  Features features{};
  encode_position(parse_sfen("+R+B+S+N+L+P3/GG2K4/PP7/9/9/9/9/9/4k4 b RBS2N2P2g2sn3l13p 1"), features);
  std::vector<int> set;
  for (int flag = 0; flag < 140; ++flag) {
    if (features.at(40, kBoardPlanes + flag)) set.push_back(flag);
  }
  EXPECT_THAT(set, ::testing::ElementsAre(0, 1, 12, 13, 16, 24, 26, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 40, 44,
                                          45, 48, 49, 57, 58, 88, 105));
}

TEST(Cpu, AResultDependsOnNeitherItsBatchNorTheThreads) {
  const auto positions = test::random_positions(1, 19);
  for (const Network& network : {test::random_network({.activation = Activation::kSwish, .gated = true}),
                                 test::random_attention_network({.blocks = 1})}) {
    for (const char* precision : {"fp32", "int8"}) {
      const auto alone = make_cpu_evaluator(network, {.batch_size = 19, .cpu_threads = 1, .cpu_precision = precision});
      const auto together = test::evaluate_all(*alone->make_batch(), positions, 19);
      EXPECT_NE(together[0].value, together[1].value);
      const auto shared = make_cpu_evaluator(network, {.cpu_threads = 3, .cpu_precision = precision});
      const auto batch = shared->make_batch();
      for (const int size : {1, 12}) EXPECT_TRUE(test::evaluate_all(*batch, positions, size) == together) << precision;
    }
  }
}

TEST(Cpu, AutoTakesInt8OnlyToPlayWithAttention) {
  const Network attention = test::random_attention_network({.blocks = 1});
  const Network resnet = test::random_network({});
  const bool has_dot_products = cpu::is_available(cpu::InstructionSet::kAvx2);
  EXPECT_EQ(cpu_precision_for(attention, {}), has_dot_products ? "int8" : "fp32");
  EXPECT_EQ(cpu_precision_for(attention, Settings().for_inspection()), "fp32");
  EXPECT_EQ(cpu_precision_for(attention, {.cpu_instructions = "baseline"}), "fp32");
  EXPECT_EQ(cpu_precision_for(resnet, {}), "fp32");
  const Settings forced{.cpu_threads = 2, .cpu_precision = "int8", .cpu_instructions = "baseline"};
  EXPECT_EQ(make_cpu_evaluator(resnet, forced.for_inspection())->description(),
            "CPU (2 threads, 128-bit vectors), int8");
}

TEST(Cpu, BatchesInFlightShareTheThreadsAndMayBeAbandoned) {
  const auto positions = test::random_positions(1, 4);
  const auto evaluator = make_cpu_evaluator(test::random_attention_network({.blocks = 1}), {.cpu_threads = 3});
  const auto expected = test::evaluate_all(*evaluator->make_batch(), positions, 4);
  std::vector<std::future<void>> callers;
  for (const int size : {1, 2, 4}) {
    callers.push_back(std::async(std::launch::async, [&, size] {
      const auto abandoned = evaluator->make_batch();
      EXPECT_TRUE(test::evaluate_all(*evaluator->make_batch(), positions, size) == expected);
      abandoned->add(positions[0], legal_moves(positions[0]));
      abandoned->submit();
    }));
  }
}

TEST(Cpu, WorkersOutliveTheirTasks) {
  int tasks_of_its_thread = 0;
  {
    cpu::Workers workers(1);
    for (int round = 0; round < 3; ++round) {
      std::vector<std::packaged_task<void()>> tasks;
      std::future<void> done = tasks
                                   .emplace_back([&] {
                                     thread_local int count = 0;
                                     tasks_of_its_thread = ++count;
                                   })
                                   .get_future();
      workers.post(std::move(tasks));
      done.get();
    }
  }
  EXPECT_EQ(tasks_of_its_thread, 3);
}

TEST(Cpu, AHelpingThreadTakesAWorkersPlace) {
  cpu::Workers workers(1);
  std::atomic<int> running = 0;
  for (int round = 0; round < 200; ++round) {
    std::vector<std::packaged_task<void()>> tasks;
    std::vector<std::future<void>> done;
    for (int task = 0; task < 3; ++task) {
      tasks.emplace_back([&] {
        EXPECT_EQ(++running, 1);
        std::this_thread::yield();
        --running;
      });
      done.push_back(tasks.back().get_future());
    }
    workers.post(std::move(tasks));
    workers.help();
    for (std::future<void>& task : done) task.get();
  }
}

TEST(Cpu, ANonFiniteOutputIsAnError) {
  Network network = test::random_network({});
  test::policy_bias_of(network).assign(kLabels, std::numeric_limits<float>::infinity());
  EXPECT_ERROR(test::evaluate_all(*make_cpu_evaluator(network, {})->make_batch(), std::vector{Position()}, 1),
               "not finite");
}

TEST(Cache, AnswersASecondTimeWithoutTheNetwork) {
  const auto positions = test::random_positions(2, 20);
  const auto backend = make_cpu_evaluator(test::random_network({}), {.batch_size = 20});
  CachedEvaluator cache(*backend, 4 << 20);
  const auto batch = cache.make_batch();
  const auto first = test::evaluate_all(*batch, positions, 20);
  EXPECT_EQ(batch->load(), 20);
  const auto second = test::evaluate_all(*batch, positions, 20);
  EXPECT_EQ(batch->load(), 0);
  for (std::size_t index = 0; index < first.size(); ++index) {
    EXPECT_EQ(second[index].value, first[index].value);
    EXPECT_EQ(second[index].best_label, first[index].best_label);
    EXPECT_EQ(codes_of(second[index].logits), codes_of(first[index].logits));
  }
  cache.clear();
  test::evaluate_all(*batch, positions, 20);
  EXPECT_EQ(batch->load(), 20);
}

TEST(Cache, StaysRightWhenEveryPositionSharesOneEntry) {
  auto positions = test::random_positions(3, 20);
  positions.push_back(parse_sfen("R8/2K1S1SSk/4B4/9/9/9/9/9/1L1L1L3 b RBGSNLP3g3n17p 1"));
  const auto backend = make_cpu_evaluator(test::random_network({}), {});
  CachedEvaluator cache(*backend, 0);
  EXPECT_TRUE(test::evaluate_all(*cache.make_batch(), positions, 1) ==
              test::evaluate_all(*backend->make_batch(), positions, 1));
}

}  // namespace
}  // namespace tokin::nn
