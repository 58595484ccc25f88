#include "review/reviewer.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "review/page.h"
#include "tests/support/fake_evaluator.h"
#include "tests/support/random_games.h"

namespace tokin::review {
namespace {

GameRecord record_to_review() {
  const Game game = test::random_game(1, 20);
  GameRecord record;
  for (const Move move : game.moves()) record.moves.push_back({.move = move});
  return record;
}

TEST(ReviewGame, CanBeShownAtEveryStage) {
  test::FakeEvaluator evaluator;
  mcts::SearchPool pool(evaluator, 2);
  EXPECT_TRUE(page_data({record_to_review()})["chances"][20].is_null());
  double last_share = 0;
  bool had_chances_before_marks = false;
  const auto review =
      review_game(pool, kReviewSearch, 4, record_to_review(), [&](double share, const GameReview& so_far) {
        const nlohmann::ordered_json data = page_data(so_far);
        EXPECT_FALSE(data["is_complete"].get<bool>());
        EXPECT_TRUE(share > last_share - 1e-9 && share < 1 + 1e-9);
        last_share = share;
        if (data["chances"][20].is_number() && !data["moves"][0].contains("best")) had_chances_before_marks = true;
        return true;
      });
  EXPECT_TRUE(had_chances_before_marks);
  EXPECT_TRUE(review && page_data(*review)["accuracy"][0].is_number());
}

TEST(ReviewGame, CanBeCancelledAndLeavesThePoolUsable) {
  test::FakeEvaluator evaluator;
  mcts::SearchPool pool(evaluator, 2);
  const auto reviewed = [&](int playouts, bool goes_on) {
    return review_game(pool, kReviewSearch, playouts, record_to_review(),
                       [&](double, const GameReview&) { return goes_on; });
  };
  EXPECT_FALSE(reviewed(10'000'000, false));
  EXPECT_TRUE(reviewed(1, true));
}

}  // namespace
}  // namespace tokin::review
