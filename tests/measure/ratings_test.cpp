#include "measure/ratings.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "measure/statistics.h"

namespace tokin::measure {
namespace {

using RatedGames = std::vector<RatedGame>;

void add_games(RatedGames& games, int first, int second, const std::vector<float>& points) {
  for (int game = 0; game < std::ssize(points); ++game) games.push_back({first, second, game / 2, points[game]});
}

std::vector<float> sweep_of(int games) { return std::vector<float>(games, 1); }

// An imagined tournament. A tenth of the games are drawn, where the expected score leaves room.
struct Field {
  // They average 0.
  std::vector<double> elo;
  int openings = 0;
  bool is_gauntlet = false;
  // In points of expected score: how much each opening favours one colour, and how much it suits an engine or not.
  double color_bias = 0;
  double taste = 0;

  RatedGames play(std::mt19937& random) const {
    const int engines = static_cast<int>(elo.size());
    RatedGames games;
    for (int opening = 0; opening < openings; ++opening) {
      std::vector<double> tastes(engines);
      for (double& each : tastes) each = random() % 2 == 0 ? taste : -taste;
      for (int first = 0; first < (is_gauntlet ? 1 : engines); ++first) {
        for (int second = first + 1; second < engines; ++second) {
          const double share =
              1 / (1 + std::pow(10, (elo[second] - elo[first]) / 400)) + tastes[first] - tastes[second];
          for (const double expected : {share + color_bias, share - color_bias}) {
            const double roll = static_cast<double>(random()) / std::mt19937::max();
            const double draws = std::min({0.05, expected, 1 - expected});
            games.push_back({first, second, opening, roll < expected - draws ? 1 : roll < expected + draws ? 0.5F : 0});
          }
        }
      }
    }
    return games;
  }

  // The share of intervals that hold the true rating.
  double coverage(int tournaments) const {
    std::mt19937 random(1);
    int covered = 0;
    for (int count = 0; count < tournaments; ++count) {
      const std::vector<Rating> ratings = fit_ratings(static_cast<int>(elo.size()), play(random));
      for (std::size_t engine = 0; engine < elo.size(); ++engine) {
        covered += ratings[engine].low <= elo[engine] && elo[engine] <= ratings[engine].high ? 1 : 0;
      }
    }
    return static_cast<double>(covered) / tournaments / static_cast<double>(elo.size());
  }
};

TEST(Ratings, TheIntervalsCoverTheTruthNineteenTimesInTwenty) {
  const std::vector<Field> fields = {
      {.elo = {-200, -50, 0, 250}, .openings = 25},
      {.elo = {-20, 0, 0, 20}, .openings = 25, .color_bias = 0.35},
      {.elo = {-30, -10, 0, 0, 10, 30}, .openings = 25, .taste = 0.15},
      {.elo = {0, -100, -50, 50, 100}, .openings = 25, .is_gauntlet = true},
      {.elo = {-100, -50, 0, 0, 50, 100}, .openings = 2},
  };
  for (const Field& field : fields) EXPECT_NEAR(field.coverage(300), 0.955, 0.025) << &field - fields.data();
}

TEST(Ratings, TwoEnginesDifferAsInAMatch) {
  std::mt19937 random(1);
  const RatedGames games = Field{.elo = {60, -60}, .openings = 200, .color_bias = 0.25}.play(random);
  Scoreboard scoreboard;
  for (const RatedGame& game : games) scoreboard.add(scoreboard.total().games(), game.points);
  const Rating rating = fit_ratings(2, games)[0];
  EXPECT_NEAR(2 * rating.elo, scoreboard.strength().elo, 0.01);
  EXPECT_NEAR(2 * rating.low, scoreboard.strength().low, 0.2);
  EXPECT_NEAR(2 * rating.high, scoreboard.strength().high, 0.2);
}

TEST(Ratings, ASweepIsRatedAsInAMatch) {
  RatedGames games;
  add_games(games, 1, 0, sweep_of(40));
  const std::vector<Rating> ratings = fit_ratings(2, games);
  EXPECT_NEAR(ratings[1].elo - ratings[0].elo, 400 * std::log10(159), 0.01);
  EXPECT_NEAR(2 * ratings[1].low, 400 * std::log10(40 / 3.8415), 25);
  EXPECT_TRUE(std::isinf(ratings[1].high) && std::isinf(ratings[0].low));
  EXPECT_NEAR(ratings[0].high, -ratings[1].low, 0.1);
}

TEST(Ratings, WinningEveryGameRanksAboveConcedingADraw) {
  RatedGames games;
  for (int first = 0; first < 4; ++first) {
    for (int second = first + 1; second < 4; ++second) add_games(games, first, second, {1, 0, 0.5, 0.5});
    add_games(games, 4, first, sweep_of(4));
    add_games(games, 5, first, {1, 1, 1, first == 0 ? 0.5F : 1});
  }
  const std::vector<Rating> ratings = fit_ratings(6, games);
  EXPECT_GT(ratings[4].elo, ratings[5].elo + 50);
  EXPECT_GT(ratings[4].low, 0);
  EXPECT_TRUE(std::isinf(ratings[4].high) && std::isfinite(ratings[5].high));
}

TEST(Ratings, ALadderOfSweepsKeepsItsOrder) {
  constexpr int kEngines = 12;
  RatedGames games;
  for (int first = 0; first < kEngines; ++first) {
    for (int second = first + 1; second < kEngines; ++second) add_games(games, first, second, sweep_of(100));
  }
  const std::vector<Rating> ratings = fit_ratings(kEngines, games);
  for (int engine = 1; engine < kEngines; ++engine) {
    EXPECT_GT(ratings[engine - 1].elo, ratings[engine].elo + 400);
    EXPECT_TRUE(std::isfinite(ratings[engine - 1].low) && std::isfinite(ratings[engine].high));
  }
}

TEST(Ratings, EnginesThatNoGamesLinkAreRatedApart) {
  RatedGames games;
  add_games(games, 0, 3, {1, 1, 1, 0});
  add_games(games, 4, 1, {1, 0, 0, 0});
  const std::vector<Rating> ratings = fit_ratings(5, games);
  for (const int engine : {0, 1}) {
    EXPECT_NEAR(ratings[engine].elo, 200 * std::log10(3), 0.01);
    EXPECT_EQ(ratings[engine].group, engine);
    EXPECT_EQ(ratings[engine + 3].group, engine);
  }
  EXPECT_EQ(ratings[2].group, 2);
  EXPECT_TRUE(ratings[2].elo == 0 && std::isinf(ratings[2].low) && std::isinf(ratings[2].high));
}

TEST(Ratings, AnyResultsGiveFiniteRatingsInsideTheirIntervals) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const int engines = 2 + static_cast<int>(random() % 7);
    RatedGames games;
    for (int first = 0; first < engines; ++first) {
      for (int second = first + 1; second < engines; ++second) {
        const std::size_t count = std::array{0, 0, 1, 2, 7, 300}[random() % 6];
        std::vector<float> points(count, static_cast<float>(random() % 3) / 2);
        if (count != 0 && random() % 3 == 0) points[0] = 0.5;
        add_games(games, first, second, points);
      }
    }
    for (const Rating& rating : fit_ratings(engines, games)) {
      ASSERT_TRUE(std::isfinite(rating.elo) && rating.low < rating.elo && rating.elo < rating.high) << trial;
    }
  }
}

}  // namespace
}  // namespace tokin::measure
