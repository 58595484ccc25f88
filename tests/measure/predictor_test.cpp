#include "measure/predictor.h"

#include "engine/rules/movegen.h"
#include "nn/cache.h"
#include "tests/support/errors.h"
#include "tests/support/random_games.h"
#include "tests/support/searches.h"

namespace tokin::measure {
namespace {

std::vector<Sample> random_samples(std::size_t count) {
  std::vector<Sample> samples;
  for (const Position& position : test::random_positions(1, count)) samples.push_back({position});
  return samples;
}

TEST(Predictor, EachSearchIsWhatItWouldBeAlone) {
  test::FakeEvaluator evaluator(8);
  nn::CachedEvaluator cache(evaluator, 1 << 20);
  const std::vector<Sample> samples = random_samples(60);
  const std::vector<Prediction> predictions = make_predictor(cache, 3, 50, {})->predict(samples);
  for (std::size_t index = 0; index < samples.size(); ++index) {
    mcts::Search alone;
    alone.start(Game(samples[index].position), {}, {.playouts = 50, .may_extend = true});
    test::finish_search(alone, evaluator);
    EXPECT_EQ(predictions[index].move, alone.root_moves()[0].move);
    EXPECT_EQ(predictions[index].value, alone.root_moves()[0].value);
  }
}

TEST(Predictor, AMoveThatThePolicyRulesOutHasAFiniteLoss) {
  Sample sample = random_samples(1)[0];
  sample.move = legal_moves(sample.position)[0];
  EXPECT_EQ(measure_prediction(sample, {.probability = 0}).back(), kLargestPolicyLoss);
}

TEST(Predictor, AFaultEndsEveryThread) {
  test::FakeEvaluator evaluator(8);
  evaluator.passes_before_fault = 20;
  EXPECT_ERROR(make_predictor(evaluator, 3, 50, {})->predict(random_samples(60)), "the fake GPU is lost");
}

}  // namespace
}  // namespace tokin::measure
