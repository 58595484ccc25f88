#include "usi/stop_rule.h"

namespace tokin::usi {
namespace {

constexpr std::int64_t kTimeOfBareGo = 1000;

// Empty if the GUI gave no clock, or one with no time at all, as runners do when they limit nodes.
std::optional<mcts::TimeLeft> time_left_of(const ClockTimes& clock, Color mover) {
  // A year is plenty, and keeps sums and products from overflowing.
  const auto bounded = [](const std::optional<std::int64_t>& time, bool may_be_negative) {
    constexpr std::int64_t kYear = 365LL * 24 * 3600 * 1000;
    return std::clamp<std::int64_t>(time.value_or(0), may_be_negative ? -kYear : 0, kYear);
  };
  const mcts::TimeLeft left{bounded(clock.time[mover], true), bounded(clock.increment[mover], false),
                            bounded(clock.byoyomi, false)};
  const bool opponent_has_time = clock.time[opponent(mover)].value_or(0) != 0;
  if (left.main == 0 && left.increment == 0 && left.byoyomi == 0 && !opponent_has_time) return std::nullopt;
  return left;
}

bool has_const_playout(const Go& go, const PlaySettings& settings) {
  return settings.const_playout > 0 && !go.nodes && !go.infinite && !go.movetime;
}

}  // namespace

mcts::Task task_of(const Go& go, const PlaySettings& settings) {
  mcts::Task task{.only_moves = go.searchmoves};
  if (go.nodes) task.playouts = *go.nodes;
  if (has_const_playout(go, settings)) {
    task.playouts = settings.const_playout;
    task.may_extend = true;
  }
  return task;
}

void StopRule::start_clock(const Go& go) {
  has_started_clock_ = true;
  pondered_playouts_ = search_.playouts();
  const Position& position = search_.tree().game().position();
  const bool counts_playouts = go.nodes || has_const_playout(go, options_.play);
  if (const auto left = time_left_of(go.clock, position.mover())) {
    budget_.emplace(*left, position.move_number(), search_.plies_left(position), options_.time);
    last_moment_ = (budget_->limit() + left->total()) / 2;
    if (counts_playouts) budget_ = mcts::TimeBudget::exactly(budget_->limit());
  } else if (!counts_playouts && !go.movetime) {
    budget_ = mcts::TimeBudget::exactly(go.clock.empty() ? kTimeOfBareGo : 0);
  }
  if (go.movetime) budget_ = mcts::TimeBudget::exactly(std::min(*go.movetime, last_moment_.value_or(*go.movetime)));
}

bool StopRule::should_answer(const Turn::State& state) {
  if (!state.may_answer()) return false;
  if (!has_started_clock_) start_clock(state.go);
  if (!crew_.fault().empty()) return true;

  const std::int64_t elapsed = state.clock_milliseconds;
  const std::vector<mcts::Choice> choices = search_.choices();
  if (choices.empty()) return last_moment_ && elapsed >= *last_moment_;
  if (state.is_stopped) return true;

  if (search_.is_solved()) {
    // The solver may yet find a shorter mate, or the whole line of this one.
    constexpr std::int64_t kTimeToShorten = 100;
    if (!solved_at_) solved_at_ = elapsed;
    const bool wins = choices[0].verdict.proves(mcts::Verdict::kWin);
    return !wins || crew_.is_solver_done() || elapsed >= *solved_at_ + kTimeToShorten ||
           (budget_ && elapsed >= budget_->target());
  }
  if (search_.is_finished()) return true;
  return budget_ && budget_->should_stop(elapsed, search_.playouts() - pondered_playouts_, choices, options_.search);
}

std::chrono::milliseconds StopRule::patience(const Turn::State& state) const {
  constexpr std::int64_t kLongest = 20;
  if (!budget_) return std::chrono::milliseconds(kLongest);
  const std::int64_t rest = budget_->limit() - state.clock_milliseconds;
  return std::chrono::milliseconds(std::clamp<std::int64_t>(std::min(rest / 2, budget_->target() / 50), 1, kLongest));
}

}  // namespace tokin::usi
