#include "selfplay/generator.h"

#include <cmath>

#include "engine/formats/score.h"
#include "mcts/gumbel.h"
#include "nn/softmax.h"
#include "selfplay/candidates.h"

namespace tokin::selfplay {
namespace {

std::vector<Candidate> candidates_of(const mcts::Node& root, std::span<const float> logits) {
  return as_visits(nn::softmax(logits), [&](std::size_t index) { return root.children()[index].move; });
}

class SelfplayTask final : public mcts::Task {
 public:
  SelfplayTask(Job& job, const mcts::Settings& search_settings)
      : job_(job), settings_(job.settings()), search_settings_(search_settings) {}

  bool advance(mcts::Search& search) override {
    if (game_) job_.play(*game_, result_of(search));
    if (!game_ || game_->is_over()) {
      if (game_) job_.finish_game(*game_);
      std::optional<TrainingGame> next = job_.start_game(game_ ? &*game_ : nullptr);
      if (!next) return false;
      game_.emplace(std::move(*next));
    }
    search.start(game_->game(), search_settings_, next_limits());
    return true;
  }

 private:
  mcts::Limits next_limits() {
    is_full_ = game_->draws_chance(settings_.full_share);
    mcts::Limits limits{.playouts = is_full_ ? settings_.playouts : settings_.fast_playouts,
                        .may_extend = is_full_ && !settings_.gumbel,
                        // At a game's first move the tree is another game's. Gumbel needs a root without visits.
                        .may_reuse_tree = settings_.reuse_tree && !settings_.gumbel && !game_->record().moves.empty(),
                        .root_mate_plies = settings_.mate_plies};
    gumbel_.reset();
    if (is_full_ && settings_.gumbel) {
      const mcts::GumbelRoot::Parameters parameters{settings_.playouts, settings_.gumbel_candidates,
                                                    mcts::hundredths(settings_.value_scale), softmax_temperature()};
      limits.root_policy = &gumbel_.emplace(parameters, game_->random());
    } else if (is_full_) {
      const float noise = settings_.playouts > 0 ? mcts::hundredths(settings_.root_noise) : 0;
      limits.root_policy = &noise_.emplace(noise, game_->random());
    }
    return limits;
  }

  float softmax_temperature() const { return mcts::hundredths(search_settings_.softmax_temperature); }

  SearchResult result_of(const mcts::Search& search) {
    const std::vector<mcts::RootMove> root_moves = search.root_moves();
    SearchResult result{.move = root_moves[0].move,
                        .score = score_of_value(root_moves[0].value),
                        .is_sample = is_full_,
                        .is_proven_win = root_moves[0].verdict.proves(mcts::Verdict::kWin),
                        .was_extended = search.was_extended(),
                        .playouts = search.playouts()};
    if (search.is_solved()) return result;
    const mcts::Node& root = *search.graph().root();
    if (gumbel_) {
      const mcts::Child& winner = root.children()[gumbel_->winner(root)];
      result.move = winner.move;
      result.score = score_of_value(winner.value(root.network_value()));
      result.candidates = candidates_of(root, gumbel_->improved_logits(root));
      return result;
    }
    if (is_full_ && settings_.playouts == 0) {
      result.candidates = improved_policy(root);
      vary_move(result.candidates, result);
      return result;
    }
    // Only moves within this winning chance of the best are drawn, since a blunder would decide the result.
    constexpr float kLargestSacrifice = 0.1F;
    std::vector<Candidate> good_moves;
    for (const mcts::RootMove& move : root_moves) {
      if (!is_candidate(move)) continue;
      if (is_full_) result.candidates.push_back({move.move, move.visits});
      if (move.value >= root_moves[0].value - kLargestSacrifice) good_moves.push_back({move.move, move.visits});
    }
    vary_move(good_moves, result);
    if (is_full_ && settings_.improved_policy) result.candidates = improved_policy(root);
    return result;
  }

  // Without visits, this is the root's policy.
  std::vector<Candidate> improved_policy(const mcts::Node& root) const {
    const mcts::ImprovedPolicy policy(noise_->priors_without_noise(), softmax_temperature());
    const mcts::ImprovedPolicy::Powers powers{mcts::hundredths(settings_.policy_power),
                                              mcts::hundredths(settings_.odds_power),
                                              mcts::hundredths(settings_.visits_power)};
    return candidates_of(root, policy.by_odds(root, powers));
  }

  // Early in a game, draws the move from these by their visits.
  void vary_move(std::span<const Candidate> moves, SearchResult& result) {
    if (!game_->wants_variety() || moves.empty()) return;
    const double most_visits = std::ranges::max(moves, {}, &Candidate::visits).visits;
    double total = 0;
    for (const Candidate& move : moves) {
      const double weight = std::pow(move.visits / most_visits, 100.0 / settings_.temperature);
      total += weight;
      if (std::uniform_real_distribution(0.0, total)(game_->random()) < weight) result.move = move.move;
    }
  }

  Job& job_;
  const Settings& settings_;
  const mcts::Settings& search_settings_;
  std::optional<TrainingGame> game_;
  bool is_full_ = true;
  std::optional<mcts::RootNoise> noise_;
  std::optional<mcts::GumbelRoot> gumbel_;
};

}  // namespace

void generate(mcts::SearchPool& pool, Job& job, const mcts::Settings& search, const std::function<bool()>& keep_going) {
  mcts::Settings limited = search;
  limited.draw_ply = job.settings().max_moves;
  bool is_cancelled = false;
  // A run of the pool can end short of a limit on positions, if its last games were shorter than expected.
  while (!is_cancelled && !job.is_complete()) {
    pool.run([&] { return std::make_unique<SelfplayTask>(job, limited); }, pool.capacity(),
             [&] {
               is_cancelled = is_cancelled || !keep_going() || job.is_out_of_time();
               if (is_cancelled) pool.cancel();
             });
  }
}

int games_per_append(const nn::Attributes& attributes) {
  constexpr int kEvaluationsPerSecondForEachGame = 8000;
  return 1 + attributes.rough_rate / kEvaluationsPerSecondForEachGame;
}

}  // namespace tokin::selfplay
