#include "mcts/value_correction.h"

#include <gmock/gmock.h>

#include "tests/support/random_games.h"
#include "tests/support/searches.h"

namespace tokin::mcts {
namespace {

using ::testing::AllOf;
using ::testing::Gt;
using ::testing::Lt;

constexpr MoveContext context_of(Color mover, int before_last, int last, int first, int second) {
  const auto move = [](int square) { return Move::drop(kPawn, square); };
  return {mover, move(before_last), move(last), move(first), move(second)};
}

constexpr MoveContext kTaught = context_of(kBlack, 1, 2, 3, 4);

TEST(ValueCorrection, AShiftMultipliesTheOdds) {
  EXPECT_FLOAT_EQ(shift_odds(0.5F, std::log(3.0F)), 0.75F);
  EXPECT_FLOAT_EQ(shift_odds(0.8F, -std::log(16.0F)), 0.2F);
  for (const float shift : {-6.0F, 0.0F, 6.0F}) {
    EXPECT_EQ(shift_odds(0, shift), 0);
    EXPECT_EQ(shift_odds(1, shift), 1);
  }
}

TEST(ValueCorrection, LearnsAnErrorWithoutOvershootingAndSharesItByContext) {
  for (const std::uint32_t visits : {2U, 4'000'000'000U}) {
    ValueCorrection correction;
    correction.prepare(10'000, 1 << 30);
    for (int lesson = 0; lesson < 100; ++lesson) {
      correction.learn(kTaught, 0.5F, 0.75F, visits);
      ASSERT_LT(shift_odds(0.5F, correction.shift(kTaught)), 0.76F);
    }
    const float whole = std::log(3.0F);
    EXPECT_NEAR(correction.shift(kTaught), whole, 0.01);
    EXPECT_NEAR(correction.shift(context_of(kBlack, 9, 2, 3, 4)), whole * 2 / 3, 0.01);
    EXPECT_NEAR(correction.shift(context_of(kBlack, 1, 2, 8, 9)), whole / 3, 0.01);
    EXPECT_NEAR(correction.shift(context_of(kBlack, 8, 9, 4, 3)), whole / 3, 0.01);
    EXPECT_EQ(correction.shift(context_of(kBlack, 1, 9, 3, 8)), 0);
    EXPECT_EQ(correction.shift(context_of(kWhite, 1, 2, 3, 4)), 0);
    correction.prepare(10'000, 1 << 30);
    EXPECT_EQ(correction.shift(kTaught), 0);
  }
}

TEST(ValueCorrection, StaysBoundedWhereNoShiftIsEnough) {
  ValueCorrection correction;
  correction.prepare(10'000, 1 << 30);
  for (int lesson = 0; lesson < 1000; ++lesson) correction.learn(kTaught, 0, 1, 1000);
  EXPECT_EQ(correction.shift(kTaught), 6);
}

TEST(ValueCorrection, AFullTableForgetsAndDoesNotConfuse) {
  ValueCorrection correction;
  correction.prepare(Limits::kMostVisits, 320);
  EXPECT_EQ(correction.bytes(), 64);
  for (int square = 10; square < kSquareCount; ++square) {
    correction.learn(context_of(kBlack, square, square, square, 9), 0.5F, 1, 8);
  }
  EXPECT_EQ(correction.shift(kTaught), 0);
}

// The network overrates every side to move, so whatever a search finds is worse than it said.
TEST(ValueCorrection, ASearchTakesOffWhatTheNetworkAlwaysAdds) {
  const auto mean_value = [](int percent) {
    test::FakeEvaluator evaluator;
    evaluator.value = [](const Position&) { return 0.7F; };
    evaluator.logit = test::FakeEvaluator::transposing_logit;
    Search search;
    search.start(test::random_game(5, 30), {.value_correction = percent}, {.playouts = 5000});
    test::finish_search(search, evaluator, 8);
    test::check_sharp_values(*search.graph().root(), hundredths(Settings().value_sharpness));
    const test::GraphCensus census = test::check_graph(search.graph());
    double sum = 0;
    for (const auto& [node, position] : census) {
      EXPECT_NEAR(node->uncorrected_value(), 0.7, 1e-5);
      sum += node->network_value();
    }
    return sum / static_cast<double>(census.size());
  };
  EXPECT_NEAR(mean_value(0), 0.7, 1e-5);
  // The early leaves, and those in new contexts, keep the whole error.
  EXPECT_THAT(mean_value(100), AllOf(Gt(0.5), Lt(0.65)));
}

TEST(ValueCorrection, LastsAsLongAsTheGameAndTheTableDo) {
  const Game game = test::random_game(5, 30);
  Game later = game;
  later.play(legal_moves(game.position())[0]);
  const auto is_kept = [&](const Game& next, const Limits& limits) {
    Search search;
    search.start(game, {}, {.playouts = 100});
    search.correction().learn(kTaught, 0.5F, 1, 8);
    search.start(next, {}, limits);
    return search.correction().shift(kTaught) > 0;
  };
  EXPECT_TRUE(is_kept(later, {.playouts = 100}));
  EXPECT_TRUE(is_kept(later, {.playouts = 10}));
  Game missed;
  for (const Move move : std::span(game.moves()).first(29)) missed.play(move);
  const MoveList replies = legal_moves(missed.position());
  missed.play(replies[replies[0] == game.moves().back() ? 1 : 0]);
  EXPECT_TRUE(is_kept(missed, {.playouts = 100}));
  EXPECT_FALSE(is_kept(later, {.playouts = 10'000}));
  EXPECT_FALSE(is_kept(later, {.playouts = 100, .tree_bytes = 5000}));
  EXPECT_FALSE(is_kept(later, {.playouts = 100, .may_reuse_tree = false}));
  EXPECT_FALSE(is_kept(test::random_game(6, 32), {.playouts = 100}));
}

TEST(ValueCorrection, MemoryChangesNothingUntilTheGraphIsPruned) {
  const auto value_within = [](std::int64_t bytes) {
    test::FakeEvaluator evaluator;
    Search search;
    search.start(test::random_game(5, 30), {}, {.playouts = 3000, .tree_bytes = bytes});
    test::finish_search(search, evaluator, 8);
    return search.graph().root()->value();
  };
  EXPECT_EQ(value_within(3000 * 250), value_within(1 << 30));
}

TEST(ValueCorrection, ANodesLikeliestMovesStayWhenTheyAreTried) {
  const std::array moves = {Move::drop(kPawn, 1), Move::drop(kPawn, 2), Move::drop(kPawn, 3)};
  const std::array logits = {1.0F, 3.0F, 2.0F};
  const PolicyWeights weights(1);
  Node node(0.5F, MoveRanking(moves, logits), weights);
  for (int tried = 0; tried <= 3; ++tried) {
    EXPECT_EQ(node.likely_move(0), moves[1]);
    EXPECT_EQ(node.likely_move(1), moves[2]);
    EXPECT_EQ(node.likely_move(3), Move{});
    if (tried < 3) node.try_next_move(weights);
  }
}

}  // namespace
}  // namespace tokin::mcts
