#include "measure/tuner.h"
#include "tests/support/errors.h"
#include "tests/support/random_games.h"
#include "tests/support/searches.h"

namespace tokin::measure {
namespace {

std::vector<DuelGame> duel_of(mcts::SearchPool& pool, const std::array<DuelPlayer, 2>& players) {
  const auto pairing_of = [&](int pair) { return DuelPairing{test::random_game(pair, 30), players}; };
  return play_duel(pool, {.games = 20, .resign_threshold = 200, .max_moves = 60}, pairing_of, [](int) { return true; });
}

TEST(Duel, EqualSidesSplitEveryPair) {
  test::FakeEvaluator evaluator(16);
  evaluator.value = [](const Position& position) { return test::FakeEvaluator::noise(position.key(), -1) / 2 + 0.45F; };
  mcts::SearchPool pool(evaluator, 2);
  for (const int batch_growth : {0, 100}) {
    const DuelPlayer side{.settings = {.batch_growth = batch_growth}, .playouts = 30};
    const std::vector<DuelGame> games = duel_of(pool, {side, side});
    ASSERT_EQ(games.size(), 20U);
    for (int first = 0; first < 20; first += 2) {
      EXPECT_EQ(games[first].points + games[first + 1].points, 1);
      EXPECT_EQ(games[first].playouts[0], games[first + 1].playouts[1]);
    }
  }
}

TEST(Duel, EachSideHasItsOwnNetworkAndPlayouts) {
  // One playout asks about the opponent's position, so this one always resigns.
  test::FakeEvaluator gloomy(4);
  gloomy.value = [](const Position&) { return 1.0F; };
  test::FakeEvaluator calm(8);
  mcts::SearchPool pool(std::array<nn::Evaluator*, 2>{&gloomy, &calm}, 2);
  const mcts::Settings settings{.batch_growth = 0, .leaf_mate_plies = 0, .search_extension = false};
  for (const DuelGame& game : duel_of(pool, {DuelPlayer{settings, 7, 1}, DuelPlayer{settings, 1, 0}})) {
    EXPECT_EQ(game.points, 1);
    EXPECT_EQ(game.playouts, (std::array<std::int64_t, 2>{7 * game.moves[0], 1}));
  }
}

TEST(Tuner, SeesThatAMateSearchWinsGames) {
  test::FakeEvaluator evaluator(32);
  mcts::SearchPool pool(evaluator, 1);
  Tuning tuning{.ranges = {TuningRange::parse("leaf_mate_plies=0..1")}, .rules = {.games = 400}, .playouts = 8};
  for (unsigned seed = 0; seed < 100; ++seed) tuning.openings.push_back(test::random_game(seed, 60));
  std::erase_if(tuning.openings, [](const Game& game) { return game.outcome().has_value(); });
  const ResponseSurface surface(play_trials(pool, tuning, [](int) { return true; }));
  const auto gain = surface.gain({1}, {-1});
  EXPECT_GT(gain.elo, gain.margin);
}

TEST(Tuner, RefusesWrongRanges) {
  EXPECT_ERROR(TuningRange::parse("C_init"), "is not NAME=LOW..HIGH");
  EXPECT_ERROR(TuningRange::parse("C_init=9..9"), "is not NAME=LOW..HIGH");
  EXPECT_ERROR(TuningRange::parse("C_init=1..5000"), "from 0 to 1000");
  EXPECT_ERROR(TuningRange::parse("Search_Extension=0..1"), "not a numeric setting");
}

}  // namespace
}  // namespace tokin::measure
