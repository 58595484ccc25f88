#include "player/stop_rule.h"

#include <limits>

namespace tokin::player {
namespace {

constexpr std::int64_t kTimeWithoutLimits = 1000;

// Empty if there is no clock, or if all its times are 0, which match runners send when they limit nodes.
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

bool has_const_playout(const Request& request, const PlaySettings& settings) {
  return settings.const_playout > 0 && !request.playouts && !request.is_infinite && !request.milliseconds;
}

}  // namespace

mcts::Limits limits_of(const Request& request, const PlaySettings& settings) {
  mcts::Limits limits{.only_moves = request.only_moves,
                      .lines = settings.multi_pv,
                      .entering_king_rule = settings.entering_king_rule()};
  if (request.playouts) limits.playouts = *request.playouts;
  if (has_const_playout(request, settings)) {
    limits.playouts = settings.const_playout;
    limits.may_extend = true;
  }
  if (settings.nodes_limit > 0 && !request.playouts && settings.nodes_limit <= limits.playouts) {
    limits.playouts = settings.nodes_limit;
    limits.may_extend = false;
  }
  return limits;
}

bool is_weakened(const Request& request, const PlaySettings& settings) {
  return settings.skill_level < mcts::kFullSkill && !request.is_infinite;
}

bool must_stop_waiting(const Request& request, const Control::State& state, const Position& position,
                       const mcts::TimeSettings& settings) {
  if (state.is_stopped || !state.may_answer) return state.is_stopped;
  std::optional<std::int64_t> time = request.milliseconds;
  if (const auto left = time_left_of(state.clock, position.mover())) {
    const mcts::TimeBudget budget(*left, position.move_number(), std::numeric_limits<int>::max(), settings);
    time = std::min(budget.target(), time.value_or(budget.target()));
  }
  return time && state.clock_milliseconds >= *time / 2;
}

void StopRule::start_clock(const ClockTimes& clock) {
  has_started_clock_ = true;
  pondered_playouts_ = search_.playouts();
  const Position& position = search_.graph().game().position();
  const bool counts_playouts =
      request_.playouts || has_const_playout(request_, options_.play) || is_weakened(request_, options_.play);
  if (const auto left = time_left_of(clock, position.mover())) {
    budget_.emplace(*left, position.move_number(), search_.plies_left(position), options_.time);
    last_moment_ = (budget_->limit() + left->total()) / 2;
    if (counts_playouts) budget_ = mcts::TimeBudget::exactly(budget_->limit());
  } else if (!counts_playouts && !request_.milliseconds && options_.play.nodes_limit == 0) {
    budget_ = mcts::TimeBudget::exactly(clock.empty() ? kTimeWithoutLimits : 0);
  }
  if (const std::optional<std::int64_t> time = request_.milliseconds) {
    budget_ = mcts::TimeBudget::exactly(std::min(*time, last_moment_.value_or(*time)));
  }
}

bool StopRule::should_answer(const Control::State& state) {
  if (!state.may_answer) return false;
  if (!has_started_clock_) start_clock(state.clock);
  if (!threads_.fault().empty()) return true;

  const std::int64_t elapsed = state.clock_milliseconds;
  const std::vector<mcts::RootMove> root_moves = search_.root_moves();
  if (root_moves.empty()) return last_moment_ && elapsed >= *last_moment_;
  if (state.is_stopped) return true;

  if (search_.is_solved()) {
    // The solver may yet find a shorter mate, or the whole line of this one.
    constexpr std::int64_t kTimeToShorten = 100;
    if (!solved_at_) solved_at_ = elapsed;
    const bool wins = root_moves[0].verdict.proves(mcts::Verdict::kWin);
    return !wins || threads_.is_solver_done() || elapsed >= *solved_at_ + kTimeToShorten ||
           (budget_ && elapsed >= budget_->target());
  }
  if (search_.is_finished()) return true;
  return budget_ && budget_->should_stop(elapsed, search_.playouts() - pondered_playouts_, root_moves, options_.search);
}

std::chrono::milliseconds StopRule::poll_interval(const Control::State& state) const {
  constexpr std::int64_t kLongest = 20;
  if (!budget_) return std::chrono::milliseconds(kLongest);
  const std::int64_t rest = budget_->limit() - state.clock_milliseconds;
  return std::chrono::milliseconds(std::clamp<std::int64_t>(std::min(rest / 2, budget_->target() / 50), 1, kLongest));
}

}  // namespace tokin::player
