#include "player/player.h"

#include <gtest/gtest.h>

#include <set>

#include "engine/formats/score.h"
#include "engine/formats/sfen.h"
#include "player/choice.h"
#include "tests/support/fake_evaluator.h"
#include "tests/support/scratch_folder.h"

namespace tokin::player {
namespace {

class Players : public ::testing::Test {
 protected:
  Answer ask(const Request& request) {
    player.go(request, options);
    player.wait();
    EXPECT_EQ(answers.size(), 1U);
    return std::exchange(answers, {}).at(0);
  }

  Options options{.resources = {.hash_megabytes = 8}};
  std::vector<Answer> answers;
  Player player{[](const nn::Settings&, const Notify&) { return std::make_unique<test::FakeEvaluator>(); },
                {.on_answer = [this](const Answer& answer) { answers.push_back(answer); }}};
};

TEST_F(Players, ABookThatWasEditedIsOpenedAgain) {
  const test::ScratchFolder folder;
  const std::string start = "sfen " + to_sfen({});
  const std::filesystem::path path = folder.write("book.db", start + "\n1g1f\n");
  std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) - std::chrono::hours(1));
  options.book = {.own_book = true, .file = path.string()};
  EXPECT_EQ(to_usi(ask({.playouts = 1}).move), "1g1f");
  folder.write("book.db", "sfen 4k4/9/9/9/9/9/9/9/4K4 b -\n5i5h\n" + start + "\n9g9f\n");
  player.prepare(options);
  EXPECT_EQ(to_usi(ask({.playouts = 1}).move), "9g9f");
}

TEST_F(Players, AnAnswerCarriesTheSearchThatItRestsOn) {
  options.play = {.multi_pv = 3, .ponder = true};
  const Answer answer = ask({.playouts = 300});
  const Progress basis = answer.basis.value_or(Progress());
  EXPECT_EQ(basis.source, Progress::Source::kSearch);
  EXPECT_EQ(basis.nodes, 300);
  ASSERT_EQ(basis.variations.size(), 3U);
  EXPECT_EQ(basis.variations[2].rank, 3);
  EXPECT_EQ(answer.move, basis.variations[0].moves.at(0));
  EXPECT_EQ(answer.ponder, basis.variations[0].moves.at(1));
}

TEST_F(Players, AMoveThatWasNotSearchedIsNotShown) {
  options.play.multi_pv = 10;
  EXPECT_EQ(ask({.playouts = 4}).basis.value_or(Progress()).variations.size(), 4U);
}

TEST_F(Players, AMatedSideResignsWithoutASearch) {
  const Answer answer = ask({.game = parse_game("sfen 4k4/4G4/4P4/9/9/9/9/9/K8 w - 1")});
  EXPECT_EQ(answer.kind, Answer::Kind::kResign);
  EXPECT_EQ(answer.basis.value_or(Progress()).variations.at(0).score.value, -1);
  EXPECT_EQ(player.statistics().seconds, 0);
}

TEST_F(Players, ARequestWithoutAPositionIsStillAnswered) {
  const Answer answer = ask({.game = std::nullopt});
  EXPECT_EQ(answer.kind, Answer::Kind::kResign);
  EXPECT_FALSE(answer.basis);
}

TEST_F(Players, EveryLowerLevelVariesAmongNaturalMovesAndAnswersAtOnce) {
  const test::FakeEvaluator network;
  const auto logit = [&](Move move) { return network.logit(Position(), move); };
  MoveList natural = legal_moves(Position());
  std::ranges::sort(natural, std::greater(), logit);
  for (options.play.skill_level = 0; options.play.skill_level < mcts::kFullSkill; ++options.play.skill_level) {
    std::set<float> logits;
    for (int game = 0; game < 200; ++game) {
      const Answer answer = ask({.clock = {.byoyomi = 1'000'000}});
      logits.insert(logit(answer.move));
      ASSERT_LE(answer.basis.value_or(Progress()).nodes, 200);
    }
    EXPECT_GT(logits.size(), 1U) << options.play.skill_level;
    EXPECT_TRUE(options.play.skill_level > 5 || *logits.begin() > logit(natural[7]) - nn::kLogitStep);
  }
}

TEST_F(Players, ALowLevelSeesOnlyShortMates) {
  const auto sees_mate = [&](std::string_view sfen) {
    return ask({.game = parse_game(sfen)}).basis.value_or(Progress()).variations.at(0).score.is_mate;
  };
  const std::string mate_in_three = "sfen 3sks3/9/4S4/9/9/8B/9/9/K8 b S 1";
  options.play.skill_level = 0;
  EXPECT_TRUE(sees_mate("sfen 4k4/9/4P4/9/9/9/9/9/K8 b G 1"));
  EXPECT_FALSE(sees_mate(mate_in_three));
  options.play.skill_level = 15;
  EXPECT_TRUE(sees_mate(mate_in_three));
}

TEST_F(Players, TheOpeningVariesUpToRandomPly) {
  options.variety = {.ply = 1, .cutoff = 1000};
  const auto count_choices = [&](std::string_view game) {
    std::set<std::uint16_t> moves;
    for (int trial = 0; trial < 20; ++trial) {
      player.new_game();
      moves.insert(ask({.game = parse_game(game), .playouts = 30}).move.bits());
    }
    return moves.size();
  };
  EXPECT_GT(count_choices("startpos"), 2U);
  EXPECT_EQ(count_choices("startpos moves 7g7f"), 1U);
}

TEST(OpeningVariety, KeepsToGoodMovesHoweverDecidedTheGame) {
  std::mt19937_64 random(1);
  for (const int best : {-5000, 0, 5000}) {
    std::set<float> chosen;
    const auto value = [&](int loss) { return static_cast<float>(value_of_score(best - loss)); };
    for (int trial = 0; trial < 100; ++trial) {
      std::array<mcts::RootMove, 3> moves = {{{{}, 30, value(0)}, {{}, 20, value(30)}, {{}, 10, value(60)}}};
      vary_opening(moves, 1, {.ply = 1}, random);
      chosen.insert(moves[0].value);
    }
    EXPECT_EQ(chosen, (std::set{value(0), value(30)})) << best;
  }
}

TEST_F(Players, TheGiverOfAHandicapResignsOnlyToAMate) {
  options.play.resign_threshold = 1000;
  const auto answer_to = [&](std::string_view game) { return ask({.game = parse_game(game), .playouts = 50}).kind; };
  EXPECT_EQ(answer_to("startpos moves 7g7f"), Answer::Kind::kResign);
  EXPECT_EQ(answer_to("sfen 4k4/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"), Answer::Kind::kMove);
  EXPECT_EQ(answer_to("sfen lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/9/4K4 b - 1"), Answer::Kind::kMove);
  EXPECT_EQ(answer_to("sfen 8k/9/7PP/9/9/9/9/9/K8 w 2G 1"), Answer::Kind::kResign);
}

TEST_F(Players, NodesLimitEndsASearchThatNamesNoNodes) {
  options.play.nodes_limit = 70;
  EXPECT_EQ(ask({.clock = {.byoyomi = 1'000'000}}).basis.value_or(Progress()).nodes, 70);
  EXPECT_EQ(ask({.playouts = 90}).basis.value_or(Progress()).nodes, 90);
}

}  // namespace
}  // namespace tokin::player
