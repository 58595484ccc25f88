#include "player/player.h"

#include <gtest/gtest.h>

#include "engine/formats/sfen.h"
#include "tests/support/fake_evaluator.h"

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

}  // namespace
}  // namespace tokin::player
