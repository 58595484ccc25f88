#include "review/reviewer.h"

#include <utility>

#include "io/error.h"
#include "review/judge.h"
#include "review/reasons.h"

namespace tokin::review {
namespace {

// What follows the first look. A deeper look may move the blame to an earlier move, so others come after it.
struct Stage {
  Look look;
  double share_of_time;
};
constexpr Look kLookAtFalls = {1, 0.05F, 1};
constexpr std::array kStages = {
    Stage{kLookAtFalls, 0.06},
    Stage{{4, kInaccuracyLoss, 1.0 / 15}, 0.2},
    Stage{{4, kInaccuracyLoss, 1.0 / 30}, 0.06},
    Stage{{12, kMistakeLoss, 1.0 / 120}, 0.1},
    Stage{kLookAtFalls, 0.02},
    Stage{{4, kInaccuracyLoss, 1.0 / 60}, 0.03},
};
constexpr double kSurveyShareOfTime = 0.11;
constexpr double kFirstLookShareOfTime = 0.42;

// Returns false if it was stopped.
bool review_together(mcts::SearchPool& pool, const mcts::Settings& settings, int playouts, std::span<GameReview> games,
                     const KeepGoing& keep_going) {
  std::vector<Judge> judges;
  judges.reserve(games.size());
  for (GameReview& game : games) judges.emplace_back(game, playouts);
  double done = 0;
  const auto run_round = [&](double share_of_time, const auto& ask) {
    std::vector<Question> questions;
    for (Judge& judge : judges) ask(judge, questions);
    const double before = std::exchange(done, done + share_of_time);
    return assess(pool, settings, questions, [&](double share) { return keep_going(before + share * share_of_time); });
  };
  const auto run_look = [&](double share_of_time, double share_of_first_round, const auto& ask) {
    if (!run_round(share_of_first_round * share_of_time, ask)) return false;
    if (!run_round((1 - share_of_first_round) * share_of_time, std::mem_fn(&Judge::ask_about_rivals))) return false;
    for (Judge& judge : judges) judge.judge_moves();
    return true;
  };
  if (!run_round(kSurveyShareOfTime, std::mem_fn(&Judge::ask_for_survey))) return false;
  if (!run_look(kFirstLookShareOfTime, 0.65, std::mem_fn(&Judge::ask_about_positions))) return false;
  for (const Stage& stage : kStages) {
    const auto ask = [&](Judge& judge, std::vector<Question>& questions) {
      judge.ask_for_rivals(stage.look, questions);
    };
    if (!run_look(stage.share_of_time, 0.25, ask)) return false;
  }
  for (GameReview& game : games) {
    add_reasons(game);
    game.is_complete = true;
  }
  return true;
}

}  // namespace

int default_playouts(const nn::Attributes& attributes) { return attributes.shares_cores ? 32 : 800; }

void review_games(mcts::SearchPool& pool, const mcts::Settings& settings, int playouts, std::span<GameReview> games,
                  const KeepGoing& keep_going, const std::function<void(std::size_t index)>& on_reviewed) {
  double all_moves = 0;
  for (const GameReview& game : games) all_moves += static_cast<double>(game.record.moves.size());
  double moves_done = 0;
  for (std::size_t first = 0, end = 0; first < games.size(); first = end) {
    // So many games at once that even the few moves which get a deeper look fill the pool.
    std::size_t moves = 0;
    while (end < games.size() && std::cmp_less(moves, 16 * pool.capacity())) moves += games[end++].record.moves.size();
    const auto report = [&](double share) {
      return keep_going((moves_done + share * static_cast<double>(moves)) / all_moves);
    };
    if (!review_together(pool, settings, playouts, games.subspan(first, end - first), report))
      throw Error("interrupted");
    moves_done += static_cast<double>(moves);
    for (std::size_t index = first; index < end; ++index) on_reviewed(index);
  }
}

std::optional<GameReview> review_game(mcts::SearchPool& pool, const mcts::Settings& settings, int playouts,
                                      const GameRecord& record, const OnProgress& on_progress) {
  GameReview game = {record};
  const auto report = [&](double share) { return on_progress(share, game); };
  if (!review_together(pool, settings, playouts, std::span(&game, 1), report)) return std::nullopt;
  return game;
}

}  // namespace tokin::review
