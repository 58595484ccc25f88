#include <set>

#include "nn/cache.h"
#include "selfplay/opening_maker.h"
#include "selfplay/predictor.h"
#include "selfplay/separate_searches.h"
#include "selfplay/tuner.h"
#include "tests/support/errors.h"
#include "tests/support/random_games.h"
#include "tests/support/searches.h"

namespace tokin::selfplay {
namespace {

std::vector<Sample> random_samples(std::size_t count) {
  std::vector<Sample> samples;
  for (const Position& position : test::random_positions(1, count)) samples.push_back({position});
  return samples;
}

TEST(SearchPool, EachSearchIsWhatItWouldBeAlone) {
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

TEST(SearchPool, AFaultEndsEveryThread) {
  test::FakeEvaluator evaluator(8);
  evaluator.passes_before_fault = 20;
  EXPECT_ERROR(make_predictor(evaluator, 3, 50, {})->predict(random_samples(60)), "the fake GPU is lost");
}

TEST(SeparateSearches, EachIsStartedOnceAndReadUnlessItWasDeclined) {
  test::FakeEvaluator evaluator(4);
  SearchPool pool(evaluator, 3);
  std::vector<int> starts(50);
  std::vector<std::int64_t> playouts(starts.size());
  const auto start = [&](std::size_t index, mcts::Search& search) {
    ++starts[index];
    if (index % 3 != 1) return false;
    search.start(Game(), {}, {.playouts = static_cast<std::int64_t>(index), .may_reuse_tree = false});
    return true;
  };
  const auto read = [&](std::size_t index, const mcts::Search& search) { playouts[index] += search.playouts(); };
  SeparateSearches{starts.size(), start, read}.run(pool);
  for (std::size_t index = 0; index < starts.size(); ++index) {
    EXPECT_EQ(starts[index], 1);
    EXPECT_EQ(playouts[index], index % 3 == 1 ? static_cast<std::int64_t>(index) : 0);
  }
}

TEST(Openings, AreDifferentBalancedAndTheSameOnAnyNumberOfThreads) {
  test::FakeEvaluator evaluator(8);
  const OpeningSettings settings{.count = 20, .plies = 6, .playouts = 30, .move_margin = 200, .max_score = 60};
  std::vector<std::vector<std::string>> lists;
  for (const int threads : {1, 3}) {
    SearchPool pool(evaluator, threads);
    std::vector<std::string>& list = lists.emplace_back();
    for (const Game& line : make_openings(pool, settings, {}, [](std::size_t) {})) {
      EXPECT_EQ(line.moves().size(), 6U);
      mcts::Search search;
      search.start(line, {}, {.playouts = 120});
      test::finish_search(search, evaluator);
      EXPECT_NEAR(search.root_moves()[0].value, 0.5, 0.021);
      list.push_back(to_sfen(line.position()));
    }
  }
  EXPECT_EQ(lists[0], lists[1]);
  EXPECT_EQ(std::set(lists[0].begin(), lists[0].end()).size(), 20U);
}

std::vector<DuelGame> duel_of(SearchPool& pool, const std::array<DuelPlayer, 2>& players) {
  const auto pairing_of = [&](int pair) { return DuelPairing{test::random_game(pair, 30), players}; };
  return play_duel(pool, {.games = 20, .resign_threshold = 200, .max_moves = 60}, pairing_of, [](int) { return true; });
}

TEST(Duel, EqualSidesSplitEveryPair) {
  test::FakeEvaluator evaluator(16);
  evaluator.value = [](const Position& position) { return test::FakeEvaluator::noise(position.key(), -1) / 2 + 0.45F; };
  SearchPool pool(evaluator, 2);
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
  SearchPool pool(std::array<nn::Evaluator*, 2>{&gloomy, &calm}, 2);
  const mcts::Settings settings{.batch_growth = 0, .leaf_mate_plies = 0, .search_extension = false};
  for (const DuelGame& game : duel_of(pool, {DuelPlayer{settings, 7, 1}, DuelPlayer{settings, 1, 0}})) {
    EXPECT_EQ(game.points, 1);
    EXPECT_EQ(game.playouts, (std::array<std::int64_t, 2>{7 * game.moves[0], 1}));
  }
}

TEST(Tuner, SeesThatAMateSearchWinsGames) {
  test::FakeEvaluator evaluator(32);
  SearchPool pool(evaluator, 1);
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
}  // namespace tokin::selfplay
