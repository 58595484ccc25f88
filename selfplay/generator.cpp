#include "selfplay/generator.h"

#include <cmath>

#include "engine/formats/score.h"
#include "mcts/gumbel.h"

namespace tokin::selfplay {
namespace {

// Moves under half a visit are left out, which keeps the file small.
std::vector<Candidate> as_visits(const mcts::Node& root, std::span<const float> policy) {
  constexpr float kVisitsInAll = 2000;
  std::vector<Candidate> candidates;
  for (std::size_t index = 0; index < policy.size(); ++index) {
    const auto visits = static_cast<std::uint32_t>(std::lround(policy[index] * kVisitsInAll));
    if (visits > 0) candidates.push_back({root.children()[index].move, visits});
  }
  return candidates;
}

class SelfplayJob final : public Job {
 public:
  SelfplayJob(Production& production, const mcts::Settings& search_settings)
      : production_(production), settings_(production.settings()), search_settings_(search_settings) {}

  bool advance(mcts::Search& search) override {
    if (game_) production_.play(*game_, decide(search));
    if (game_ && game_->is_over()) {
      production_.finish_game(*game_);
      game_.reset();
    }
    if (!game_) {
      std::optional<TrainingGame> next = production_.start_game();
      if (!next) return false;
      game_.emplace(std::move(*next));
    }
    search.start(game_->game(), search_settings_, next_task()).reset();
    return true;
  }

 private:
  mcts::Task next_task() {
    is_full_ = static_cast<int>(game_->random()() % 100) < settings_.full_share;
    mcts::Task task{.playouts = is_full_ ? settings_.playouts : settings_.fast_playouts,
                    .may_extend = is_full_ && !settings_.gumbel,
                    // Another game may have left the tree, and Gumbel needs a root without visits.
                    .may_reuse_tree = settings_.reuse_tree && !settings_.gumbel && !game_->record().moves.empty(),
                    .root_mate_plies = settings_.mate_plies};
    gumbel_.reset();
    if (is_full_ && settings_.gumbel) {
      const mcts::GumbelRoot::Parameters parameters{settings_.playouts, settings_.gumbel_candidates,
                                                    mcts::hundredths(settings_.value_scale), softmax_temperature()};
      task.root_policy = &gumbel_.emplace(parameters, game_->random());
    } else if (is_full_) {
      task.root_policy = &noise_.emplace(mcts::hundredths(settings_.root_noise), game_->random());
    }
    return task;
  }

  float softmax_temperature() const { return mcts::hundredths(search_settings_.softmax_temperature); }

  Decision decide(const mcts::Search& search) {
    const std::vector<mcts::Choice> choices = search.choices();
    Decision decision{.move = choices[0].move,
                      .score = score_of_value(choices[0].value),
                      .is_sample = is_full_,
                      .is_proven_win = choices[0].verdict.proves(mcts::Verdict::kWin),
                      .was_extended = search.was_extended(),
                      .playouts = search.playouts()};
    if (search.is_solved()) return decision;
    const mcts::Node& root = *search.tree().root();
    const float draw_value = search.draw_value();
    if (gumbel_) {
      const mcts::Child& winner = root.children()[gumbel_->winner(root, draw_value)];
      decision.move = winner.move;
      decision.score = score_of_value(winner.value(draw_value, root.value()));
      decision.candidates = as_visits(root, gumbel_->improved_policy(root, draw_value));
      return decision;
    }
    decide_by_visits(choices, decision);
    if (is_full_ && settings_.improved_policy) {
      const mcts::ImprovedPolicy policy(noise_->priors_without_noise(), softmax_temperature());
      const mcts::ImprovedPolicy::Powers powers{mcts::hundredths(settings_.policy_power),
                                                mcts::hundredths(settings_.odds_power)};
      decision.candidates = as_visits(root, mcts::softmax(policy.by_odds(root, draw_value, powers)));
    }
    return decision;
  }

  void decide_by_visits(std::span<const mcts::Choice> choices, Decision& decision) {
    const bool draws = std::ssize(game_->record().moves) < settings_.temperature_plies;
    // A drawn move may be worse than the best, but not by so much that the game's result would say little.
    constexpr float kLargestSacrifice = 0.1F;
    double total = 0;
    for (const mcts::Choice& choice : choices) {
      if (choice.visits == 0 || choice.verdict.kind() == mcts::Verdict::kLoss) continue;
      if (is_full_) decision.candidates.push_back({choice.move, choice.visits});
      if (!draws || choice.value < choices[0].value - kLargestSacrifice) continue;
      const double weight = std::pow(1.0 * choice.visits / choices[0].visits, 100.0 / settings_.temperature);
      total += weight;
      if (std::uniform_real_distribution(0.0, total)(game_->random()) < weight) decision.move = choice.move;
    }
  }

  Production& production_;
  const Settings& settings_;
  const mcts::Settings& search_settings_;
  std::optional<TrainingGame> game_;
  bool is_full_ = true;
  std::optional<mcts::RootNoise> noise_;
  std::optional<mcts::GumbelRoot> gumbel_;
};

}  // namespace

void generate(SearchPool& pool, Production& production, const mcts::Settings& search,
              const std::function<bool()>& keep_going) {
  mcts::Settings limited = search;
  limited.draw_ply = production.settings().max_moves;
  bool is_cancelled = false;
  // A limit on positions may need a few more games than were expected.
  while (!is_cancelled && !production.is_complete()) {
    pool.run([&] { return std::make_unique<SelfplayJob>(production, limited); }, pool.capacity(),
             [&] {
               is_cancelled = is_cancelled || !keep_going() || production.is_out_of_time();
               if (is_cancelled) pool.cancel();
             });
  }
}

}  // namespace tokin::selfplay
