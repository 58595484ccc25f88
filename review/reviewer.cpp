#include "review/reviewer.h"

#include <algorithm>
#include <utility>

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

// Reviews one game, in rounds of questions. To compare the move played with the best, it searches the position after
// each: the search before them spends nearly all its playouts on one of the two.
class Reviewer {
 public:
  explicit Reviewer(GameReview& game)
      : game_(game), after_best_(game.record.moves.size()), after_departure_(after_best_.size()) {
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
      if (is_mate(ply) && best_moves_[ply] != played(ply)) {
        questions.push_back({&game_.record, ply + 1, Move{}, &after_departure_[ply], Effort::kThorough, true});
      }
      open_plies_.push_back(ply);
    }
  }

  // Picks the moves for a deeper look: those with the largest losses, while the game's budget lasts.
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

  // Judges only the moves of the latest round, so that the two searches that it compares are of one size.
  void judge_moves() {
    for (const std::size_t ply : open_plies_) game_.moves[ply] = judged(ply);
  }

 private:
  Move played(std::size_t ply) const { return game_.record.moves[ply].move; }
  bool is_mate(std::size_t ply) const { return game_.positions[ply].is_mate; }
  // Whether the search preferred another move, which then needs a search of its own to be compared with the one played.
  bool has_rival(std::size_t ply) const {
    return best_moves_[ply] != played(ply) && !is_mate(ply) && !game_.positions[ply].is_lost;
  }

  Question about_position(std::size_t ply) { return {&game_.record, ply, Move{}, &game_.positions[ply]}; }
  // A move is blamed for allowing a mate only if the best move avoids one, so that is worth more effort.
  Question about_best_move(std::size_t ply) {
    return {&game_.record, ply, best_moves_[ply], &after_best_[ply],
            is_mate(ply + 1) ? Effort::kThorough : Effort::kQuick};
  }

  float played_value(std::size_t ply) const { return 1 - game_.positions[ply + 1].value; }

  // The mover's chance at the start of a handicap game, and 0.5 in any other.
  float first_value(std::size_t ply) const {
    if (!is_handicap(game_.record.start)) return 0.5F;
    return ply % 2 == 0 ? game_.positions[0].value : 1 - game_.positions[0].value;
  }

  // The mover had a mate. The move keeps it only if that is proved, and is the best only if it is as quick.
  MoveReview compared_with_mate(std::size_t ply) {
    const std::vector<Move>& mate = game_.positions[ply].line;
    Assessment& after = game_.positions[ply + 1];
    const bool departs = played(ply) != mate.front();
    if (departs && !after_departure_[ply].is_lost) {
      return {.best_line = mate, .best_value = 1, .value = played_value(ply), .mark = Mark::kMissedMate};
    }
    // The search after the move may not have seen the mate.
    after.value = 0;
    after.is_lost = true;
    after.line = departs ? after_departure_[ply].line : std::vector(mate.begin() + 1, mate.end());
    return {after.line.size() < mate.size() ? line_of(played(ply), after) : mate, 1, 1};
  }

  MoveReview compared_with_rival(std::size_t ply) const {
    const float value = played_value(ply);
    if (has_rival(ply) && 1 - after_best_[ply].value > value) {
      return {line_of(best_moves_[ply], after_best_[ply]), 1 - after_best_[ply].value, value};
    }
    return {line_of(played(ply), game_.positions[ply + 1]), value, value};
  }

  MoveReview judged(std::size_t ply) {
    MoveReview move = is_mate(ply) ? compared_with_mate(ply) : compared_with_rival(ply);
    move.loss = loss_of(move.best_value, move.value, first_value(ply));
    // If the solver cannot tell and the search sees no hope, the best move is probably mated too, only later.
    const bool best_avoids_mate = after_best_[ply].has_no_mate || move.best_value >= kInaccuracyLoss;
    move.allows_mate = is_mate(ply + 1) && move.loss > 0 && best_avoids_mate;
    if (move.mark == Mark::kNone) move.mark = mark_of_loss(std::max(move.loss, move.allows_mate ? kInaccuracyLoss : 0));
    // No praise for a move that only ties with the search's choice, or for any move of a lost game.
    move.is_best_hard_to_find = move.best_line[0] == best_moves_[ply] && move.best_value >= kInaccuracyLoss &&
                                std::ranges::count(game_.positions[ply].natural_moves, best_moves_[ply]) == 0;
    return move;
  }

  GameReview& game_;
  // By ply.
  std::vector<Move> best_moves_;
  std::vector<Assessment> after_best_;
  // Where the move played departs from the solver's mate: whether the opponent is mated all the same.
  std::vector<Assessment> after_departure_;
  // The moves that the present round asks about.
  std::vector<std::size_t> open_plies_;
  // What the deeper looks may cost, in pairs of ordinary searches. It bounds the time for a game with many mistakes.
  std::size_t budget_ = after_best_.size() * 2 / 3 + kLooks[0].factor;
};

void review_together(mcts::SearchPool& pool, const mcts::Settings& settings, int playouts, std::span<GameReview> games,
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

}  // namespace

int default_playouts(const nn::Attributes& attributes) { return attributes.shares_cores ? 64 : 800; }

void review_games(mcts::SearchPool& pool, const mcts::Settings& settings, int playouts, std::span<GameReview> games,
                  const KeepGoing& keep_going, const std::function<void(std::size_t index)>& on_reviewed) {
  double all_moves = 0;
  for (const GameReview& game : games) all_moves += static_cast<double>(game.record.moves.size());
  double moves_done = 0;
  for (std::size_t first = 0, end = 0; first < games.size(); first = end) {
    // So many games at once that even the few moves which get a deeper look fill the pool.
    std::size_t moves = 0;
    while (end < games.size() && std::cmp_less(moves, 8 * pool.capacity())) moves += games[end++].record.moves.size();
    review_together(pool, settings, playouts, games.subspan(first, end - first), [&](double share) {
      return keep_going((moves_done + share * static_cast<double>(moves)) / all_moves);
    });
    moves_done += static_cast<double>(moves);
    for (std::size_t index = first; index < end; ++index) on_reviewed(index);
  }
}

}  // namespace tokin::review
