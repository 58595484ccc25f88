#pragma once

#include <optional>

#include "mcts/thread_pool.h"
#include "player/control.h"
#include "player/options.h"

namespace tokin::player {

// The playouts that a request and the options allow.
mcts::Limits limits_of(const Request& request, const PlaySettings& settings);

// Analysis is always at full strength.
bool is_weakened(const Request& request, const PlaySettings& settings);

// Whether a wait before the search, for a book that is still being read, has taken half of the move's time.
bool must_stop_waiting(const Request& request, const Control::State& state, const Position& position,
                       const mcts::TimeSettings& settings);

// Decides when a request's search has run long enough.
class StopRule {
 public:
  StopRule(const mcts::Search& search, const mcts::ThreadPool& threads, const Request& request, const Options& options)
      : search_(search), threads_(threads), request_(request), options_(options) {}

  bool should_answer(const Control::State& state);
  // How long to sleep before asking again, unless the search or the caller ends the sleep.
  std::chrono::milliseconds poll_interval(const Control::State& state) const;

 private:
  void start_clock(const ClockTimes& clock);

  const mcts::Search& search_;
  const mcts::ThreadPool& threads_;
  const Request& request_;
  const Options& options_;
  bool has_started_clock_ = false;
  std::optional<mcts::TimeBudget> budget_;
  // If the network has not answered by then, any legal move is played, so as not to lose on time.
  std::optional<std::int64_t> last_moment_;
  std::int64_t pondered_playouts_ = 0;
  std::optional<std::int64_t> solved_at_;
};

}  // namespace tokin::player
