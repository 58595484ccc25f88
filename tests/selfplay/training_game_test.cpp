#include "selfplay/training_game.h"

#include <gtest/gtest.h>

#include <map>

#include "engine/formats/sfen.h"
#include "tests/support/random_games.h"

namespace tokin::selfplay {
namespace {

constexpr std::size_t kOpeningPlies = 10;

// Plays a fixed game on from its opening. Black's score is 0 until `turning_ply` of the record, and then 900.
TrainingGame game_that_turns(const Settings& settings, std::size_t turning_ply) {
  const std::vector<Move> moves = test::random_game(1, 40).moves();
  Game opening;
  for (const Move move : std::span(moves).first(kOpeningPlies)) opening.play(move);
  TrainingGame game(settings, {&opening, 1}, 0, 0);
  for (std::size_t ply = 0; kOpeningPlies + ply < moves.size(); ++ply) {
    const int score = ply < turning_ply ? 0 : 900;
    game.play({.move = moves[kOpeningPlies + ply], .score = ply % 2 == 0 ? score : -score});
  }
  return game;
}

// By the plies before their records.
std::map<std::size_t, int> count_starts(const Settings& settings, const TrainingGame& earlier) {
  std::map<std::size_t, int> starts;
  for (int number = 1; number <= 1000; ++number) {
    const TrainingGame game(settings, {}, 0, number, &earlier);
    const std::vector<Move>& moves = game.game().moves();
    EXPECT_TRUE(std::ranges::equal(moves, std::span(earlier.game().moves()).first(moves.size())));
    EXPECT_EQ(to_sfen(game.record().start), to_sfen(game.game().position()));
    ++starts[moves.size()];
  }
  return starts;
}

TEST(Restarts, BeginJustBeforeTheScoreTurned) {
  const Settings settings{.restart_share = 60};
  auto starts = count_starts(settings, game_that_turns(settings, 20));
  EXPECT_EQ(starts.size(), 5U);
  EXPECT_NEAR(starts[0], 400, 50);
  for (std::size_t ply = 16; ply < 20; ++ply) EXPECT_NEAR(starts[kOpeningPlies + ply], 150, 40);
}

TEST(Restarts, LeaveTheOtherGamesAsTheyAre) {
  const Settings settings{.random_plies = 3, .restart_share = 30};
  const Settings plain;
  const TrainingGame earlier = game_that_turns(plain, 20);
  int others = 0;
  for (int number = 1; number <= 100; ++number) {
    const TrainingGame game(settings, {}, 0, number, &earlier);
    if (game.game().moves().size() > kOpeningPlies) continue;
    ++others;
    EXPECT_EQ(game.game().moves(), TrainingGame(settings, {}, 0, number).game().moves());
  }
  EXPECT_NEAR(others, 70, 15);
}

TEST(Restarts, NeedAShareAndASurprise) {
  const std::map<std::size_t, int> all_new = {{0, 1000}};
  const Settings always{.restart_share = 95};
  EXPECT_EQ(count_starts(always, game_that_turns(always, 1000)), all_new);
  const Settings never;
  EXPECT_EQ(count_starts(never, game_that_turns(never, 20)), all_new);
}

}  // namespace
}  // namespace tokin::selfplay
