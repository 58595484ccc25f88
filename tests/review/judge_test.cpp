#include "review/judge.h"

#include <gtest/gtest.h>

#include <functional>

#include "engine/formats/sfen.h"
#include "engine/rules/movegen.h"

namespace tokin::review {
namespace {

GameRecord quiet_record(int plies) {
  const Game game = parse_game("startpos moves 9g9f 1c1d 1g1f 9c9d 6i7h 4a3b 4i5h 6a5b 5i6i 5a4a 3i4h 7a6b");
  GameRecord record;
  for (int ply = 0; ply < plies; ++ply) record.moves.push_back({.move = game.moves()[ply]});
  return record;
}

// Stands in for searches that always like the move played, and that see Black's true chance only from `seen_from` on,
// or with more than one playout. Black's move at index `cause` loses.
struct ShortSightedSearch {
  std::size_t cause;
  std::size_t seen_from;

  void answer(const Question& question) const {
    const Position position = question.game().position();
    const bool leaves_game = question.departure || !question.excluded.empty();
    const bool is_seen = question.playouts > 1 || (!leaves_game && question.ply >= seen_from);
    const float for_black = question.ply > cause && is_seen ? 0.1F : 0.5F;
    Assessment& answer = *question.answer = {.value = position.mover() == kBlack ? for_black : 1 - for_black};
    answer.is_known = true;
    const bool follows_game = !leaves_game && question.ply < question.record->moves.size();
    answer.line = {follows_game ? question.record->moves[question.ply].move : *std::prev(legal_moves(position).end())};
    // White's other moves let Black off.
    if (question.departure && position.mover() == kBlack) answer.value = 0.5F;
  }

  void look(Judge& judge, const std::function<void(std::vector<Question>&)>& ask) const {
    std::vector<Question> questions;
    ask(questions);
    for (const Question& question : questions) answer(question);
    questions.clear();
    judge.ask_about_rivals(questions);
    for (const Question& question : questions) answer(question);
    judge.judge_moves();
  }
};

std::vector<std::size_t> marked_moves(const GameReview& game) {
  std::vector<std::size_t> plies;
  for (std::size_t ply = 0; ply < game.moves.size(); ++ply) {
    if (game.moves[ply].mark != Mark::kNone) plies.push_back(ply);
  }
  return plies;
}

TEST(Judge, FollowsAFallBackToItsCause) {
  GameReview game = {quiet_record(12)};
  Judge judge(game, 1);
  const ShortSightedSearch search = {.cause = 4, .seen_from = 9};
  const auto look = [&](int factor) {
    search.look(judge, [&](auto& questions) { judge.ask_for_rivals({factor, kInaccuracyLoss, 1}, questions); });
    return marked_moves(game);
  };
  std::vector<Question> survey;
  judge.ask_for_survey(survey);
  for (const Question& question : survey) search.answer(question);
  search.look(judge, [&](auto& questions) { judge.ask_about_positions(questions); });
  EXPECT_TRUE(marked_moves(game).empty());
  EXPECT_EQ(look(1), std::vector<std::size_t>{8});
  EXPECT_EQ(look(4), std::vector<std::size_t>{6});
  EXPECT_EQ(look(4), std::vector<std::size_t>{4});
  EXPECT_EQ(look(4), std::vector<std::size_t>{4});
  EXPECT_TRUE(game.moves[4].is_confirmed);
  EXPECT_NEAR(game.moves[4].loss, 0.4, 1e-6);
  EXPECT_EQ(game.decisive_move(), 4U);
}

// Whether the first move is praised, where the search chooses it and the policy likes only another.
bool is_first_move_praised(float value, float natural_value) {
  GameReview game = {quiet_record(1)};
  Judge judge(game, 1);
  game.positions = {{.value = value,
                     .line = {game.record.moves[0].move},
                     .natural_moves = {parse_usi_move("7g7f")},
                     .natural_value = natural_value},
                    {.value = 1 - value}};
  judge.judge_moves();
  return game.moves[0].is_best_hard_to_find;
}

TEST(Judge, CallsAMoveHardToFindOnlyIfANaturalOneWouldNotDo) {
  EXPECT_TRUE(is_first_move_praised(0.5F, 0.4F));
  EXPECT_FALSE(is_first_move_praised(0.5F, 0.49F));
  EXPECT_FALSE(is_first_move_praised(0.99F, 0.95F));
}

// A review in which Black's chance is `chances[ply]` before each move, and the last of them at the end.
GameReview review_with_chances(const std::vector<float>& chances) {
  GameReview game = {quiet_record(static_cast<int>(chances.size()) - 1)};
  for (std::size_t ply = 0; ply + 1 < chances.size(); ++ply) {
    const auto own = [&](float chance) { return ply % 2 == 0 ? chance : 1 - chance; };
    MoveReview move = {.best_value = own(chances[ply]), .value = own(chances[ply + 1])};
    move.loss = loss_of(move.best_value, move.value, 0.5F);
    move.stake = stake_of(move.best_value, move.value, 0.5F);
    move.mark = mark_of_loss(move.loss);
    game.moves.push_back(move);
  }
  return game;
}

TEST(DecisiveMove, IsTheLossThatLasted) {
  // Not a blunder that the opponent returned.
  EXPECT_EQ(review_with_chances({0.5F, 0.1F, 0.52F, 0.3F, 0.3F, 0.2F, 0.2F}).decisive_move(), 2U);
  // Not one that only gave up a lead.
  EXPECT_EQ(review_with_chances({0.95F, 0.55F, 0.55F, 0.3F, 0.3F}).decisive_move(), 2U);
  // In a slide without a marked move, its steepest step.
  EXPECT_EQ(review_with_chances({0.5F, 0.46F, 0.46F, 0.4F, 0.4F, 0.35F}).decisive_move(), 2U);
  EXPECT_FALSE(review_with_chances({0.5F, 0.49F, 0.5F}).decisive_move());
  // Nothing turns in a game that one side leads throughout.
  EXPECT_FALSE(review_with_chances({0.9F, 0.7F, 0.7F}).decisive_move());
}

TEST(Accuracy, IsNotRaisedByMovesInADecidedGame) {
  const GameReview brief = review_with_chances({0.5F, 0.5F, 0.5F, 0.5F, 0.5F, 0.0F});
  const GameReview played_out = review_with_chances({0.5F, 0.5F, 0.5F, 0.5F, 0.5F, 0, 0, 0, 0, 0, 0, 0, 0});
  EXPECT_EQ(brief.accuracy(kBlack), played_out.accuracy(kBlack));
  EXPECT_EQ(played_out.accuracy(kWhite), 1);
  EXPECT_NEAR(review_with_chances({0.5F, 0.43F}).accuracy(kBlack).value_or(0), 0.5, 1e-4);
  EXPECT_FALSE(review_with_chances({0.999F, 0.999F, 0.999F, 0.999F}).accuracy(kBlack));
}

TEST(Fall, NeverShowsTheSameFigureTwice) {
  EXPECT_EQ(fall_text({.best_value = 0.55F, .value = 0.33F}), "55% → 33%");
  EXPECT_EQ(fall_text({.best_value = 0.004F, .value = 0.001F}), "0.4% → 0.1%");
  EXPECT_EQ(fall_text({.best_value = 0.9999F, .value = 0.9992F}), "");
}

TEST(Fall, ShowsOnlyAProofAsCertain) {
  EXPECT_EQ(fall_text({.best_value = 1, .value = 0}), "100% → 0%");
  EXPECT_EQ(fall_text({.best_value = 0.9974F, .value = 0.99F}), "99.7% → 99.0%");
  EXPECT_EQ(fall_text({.best_value = 0.3F, .value = 1e-5F}), "30.0% → 0.1%");
}

}  // namespace
}  // namespace tokin::review
