#include "mcts/skill.h"

#include "tests/support/searches.h"

namespace tokin::mcts {
namespace {

// The network wants nothing but `favourite`.
void expect_no_level_plays(std::string_view game_text, std::string_view favourite) {
  const Game game = parse_game(game_text);
  test::FakeEvaluator evaluator;
  evaluator.logit = [&](const Position&, Move move) { return to_usi(move) == favourite ? 12.0F : 0.0F; };
  std::mt19937_64 random(1);
  Search search;
  for (int level = 0; level < kFullSkill; ++level) {
    for (int round = 0; round < 10; ++round) {
      Settings settings;
      Limits limits;
      Skill skill(level, random);
      skill.weaken(game.position(), settings, limits);
      search.start(game, settings, limits);
      test::finish_search(search, evaluator);
      ASSERT_NE(to_usi(search.root_moves()[0].move), favourite) << "level " << level;
    }
  }
  EXPECT_EQ(to_usi(search.allowed_moves().back()), favourite);
}

TEST(Levels, NoneCompletesItsPerpetualCheck) {
  expect_no_level_plays(
      "sfen 7nl/7k1/6p2/7+R1/9/9/PPPP5/1SG6/LKG6 w B 1 moves 2b1b 2d1d 1b2b 1d2d 2b1b 2d1d 1b2b 1d2d 2b1b 2d1d 1b2b",
      "1d2d");
}

TEST(Levels, NoneLetsTheOpponentCompleteIt) {
  expect_no_level_plays(
      "sfen 7nl/8k/6p2/7+R1/9/9/PPPP5/1SG6/LKG6 b B 1 moves 2d1d 1b2b 1d2d 2b1b 2d1d 1b2b 1d2d 2b1b 2d1d 1b2b", "1d2d");
}

TEST(Forfeits, ASearchWithNoOtherMoveEndsWithOne) {
  const Game game = parse_game(
      "sfen 7nl/8k/6p2/7+R1/9/9/PPPP5/1SG6/LKG6 b B 1 moves 2d1d 1b2b 1d2d 2b1b 2d1d 1b2b 1d2d 2b1b 2d1d 1b2b");
  test::FakeEvaluator evaluator;
  Search search;
  search.start(game, {}, {.playouts = 1000, .only_moves = {parse_usi_move("1d2d")}});
  test::finish_search(search, evaluator);
  EXPECT_TRUE(search.is_solved());
  EXPECT_EQ(search.root_moves().at(0).verdict, Verdict::proven(Verdict::kLoss, 2));
}

}  // namespace
}  // namespace tokin::mcts
