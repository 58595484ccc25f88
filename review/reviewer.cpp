#include "review/reviewer.h"

#include <algorithm>

namespace tokin::review {
namespace {

// A deeper look at the moves that seem to lose this much, with this many times the playouts.
struct Look {
  float least_loss;
  int factor;
  double share_of_time;
};
constexpr std::array kLooks = {Look{kInaccuracyLoss, 4, 0.3}, Look{kMistakeLoss, 16, 0.15}};

std::vector<Move> line_of(Move first, const Assessment& after) {
  std::vector<Move> line = {first};
  line.insert(line.end(), after.line.begin(), after.line.end());
  return line;
}

// Asks its questions in rounds. A move is compared with the best by a search after each, as a search before them spends
// nearly all its playouts on one.
class Reviewer {
 public:
  explicit Reviewer(GameReview& game) : game_(game), after_best_(game.record.moves.size()) {
    game.moves.resize(after_best_.size());
    game.positions.resize(after_best_.size() + 1);
  }

  void ask_about_positions(std::vector<Question>& questions) {
    for (std::size_t ply = 0; ply < game_.positions.size(); ++ply) questions.push_back(about_position(ply));
  }

  void ask_about_best_moves(std::vector<Question>& questions) {
    for (std::size_t ply = 0; ply < after_best_.size(); ++ply) {
      best_moves_.push_back(game_.positions[ply].line.front());
      if (has_rival(ply)) questions.push_back(about_best_move(ply));
      open_plies_.push_back(ply);
    }
  }

  // The costliest come first, while the game's budget lasts.
  void ask_again(const Look& look, std::vector<Question>& questions) {
    const auto loss = [this](std::size_t ply) { return game_.moves[ply].loss; };
    std::erase_if(open_plies_, [&](std::size_t ply) { return !has_rival(ply) || loss(ply) < look.least_loss; });
    std::ranges::stable_sort(open_plies_, std::greater(), loss);
    open_plies_.resize(std::min(open_plies_.size(), budget_ / look.factor));
    budget_ -= open_plies_.size() * look.factor;
    for (const std::size_t ply : open_plies_) {
      questions.insert(questions.end(), {about_position(ply + 1), about_best_move(ply)});
    }
  }

  // Those of the latest round. The others keep the values that equal searches gave them.
  void judge_moves() {
    for (const std::size_t ply : open_plies_) game_.moves[ply] = judged(ply);
  }

 private:
  Move played(std::size_t ply) const { return game_.record.moves[ply].move; }
  bool is_mate(std::size_t ply) const { return game_.positions[ply].is_mate; }
  // Whether another move was found best, which takes a search to value.
  bool has_rival(std::size_t ply) const { return best_moves_[ply] != played(ply) && !is_mate(ply); }

  Question about_position(std::size_t ply) { return {&game_.record, ply, Move{}, &game_.positions[ply]}; }
  Question about_best_move(std::size_t ply) { return {&game_.record, ply, best_moves_[ply], &after_best_[ply]}; }

  float played_value(std::size_t ply) const { return 1 - game_.positions[ply + 1].value; }

  bool misses_mate(std::size_t ply) {
    return is_mate(ply) && best_moves_[ply] != played(ply) && spoils_mate(about_position(ply).game(), played(ply));
  }

  MoveReview judged(std::size_t ply) {
    MoveReview move{line_of(played(ply), game_.positions[ply + 1]), played_value(ply), played_value(ply)};
    const bool is_missed_mate = misses_mate(ply);
    if (is_missed_mate) {
      move.best_line = game_.positions[ply].line;
      move.best_value = 1;
    } else if (has_rival(ply) && 1 - after_best_[ply].value > move.value) {
      move.best_line = line_of(best_moves_[ply], after_best_[ply]);
      move.best_value = 1 - after_best_[ply].value;
    }
    move.loss = move.best_value - move.value;
    move.allows_mate = is_mate(ply + 1) && move.loss > 0 && !after_best_[ply].is_mate;
    move.mark =
        is_missed_mate ? Mark::kMissedMate : mark_of_loss(std::max(move.loss, move.allows_mate ? kInaccuracyLoss : 0));
    // A move that only ties with the search's choice, or any move of a lost game, earns no praise.
    move.is_best_hard_to_find = move.best_line[0] == best_moves_[ply] && move.best_value >= kInaccuracyLoss &&
                                std::ranges::count(game_.positions[ply].natural_moves, best_moves_[ply]) == 0;
    return move;
  }

  GameReview& game_;
  // By ply.
  std::vector<Move> best_moves_;
  std::vector<Assessment> after_best_;
  std::vector<std::size_t> open_plies_;
  // For the deeper looks, in pairs of ordinary searches. It bounds the time that a wild game takes.
  std::size_t budget_ = after_best_.size() * 2 / 3 + kLooks[0].factor;
};

}  // namespace

int default_playouts(const nn::Attributes& attributes) { return attributes.shares_cores ? 64 : 800; }

void review_games(mcts::SearchPool& pool, const mcts::Settings& settings, int playouts, std::span<GameReview> games,
                  const KeepGoing& keep_going) {
  std::vector<Reviewer> reviewers(games.begin(), games.end());
  double done = 0;
  const auto run_round = [&](int factor, double share_of_time, const auto& ask) {
    std::vector<Question> questions;
    for (Reviewer& reviewer : reviewers) ask(reviewer, questions);
    assess(pool, settings, factor * playouts, questions,
           [&](double share) { return keep_going(done + share * share_of_time); });
    for (Reviewer& reviewer : reviewers) reviewer.judge_moves();
    done += share_of_time;
  };
  run_round(1, 0.4, std::mem_fn(&Reviewer::ask_about_positions));
  run_round(1, 0.15, std::mem_fn(&Reviewer::ask_about_best_moves));
  for (const Look& look : kLooks) {
    run_round(look.factor, look.share_of_time,
              [&](Reviewer& reviewer, std::vector<Question>& questions) { reviewer.ask_again(look, questions); });
  }
}

}  // namespace tokin::review
