#pragma once

#include <optional>

#include "mcts/crew.h"
#include "usi/options.h"
#include "usi/turn.h"

namespace tokin::usi {

// The playouts that a go command and the options allow.
mcts::Task task_of(const Go& go, const PlaySettings& settings);

// Decides when a turn's search has run long enough.
class StopRule {
 public:
  StopRule(const mcts::Search& search, const mcts::Crew& crew, const Options& options)
      : search_(search), crew_(crew), options_(options) {}

  bool should_answer(const Turn::State& state);
  // How long nothing can change but by the search's own doing.
  std::chrono::milliseconds patience(const Turn::State& state) const;

 private:
  void start_clock(const Go& go);

  const mcts::Search& search_;
  const mcts::Crew& crew_;
  const Options& options_;
  bool has_started_clock_ = false;
  std::optional<mcts::TimeBudget> budget_;
  // When even a move that nothing has judged is better than none.
  std::optional<std::int64_t> last_moment_;
  std::int64_t pondered_playouts_ = 0;
  std::optional<std::int64_t> solved_at_;
};

}  // namespace tokin::usi
