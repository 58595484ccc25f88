#pragma once

#include "player/stop_rule.h"

namespace tokin::player {

struct Statistics {
  mcts::Counts counts;
  double seconds = 0;
  bool is_solved = false;
  std::int64_t tree_nodes = 0;
  std::int64_t tree_bytes = 0;
};

// The search for one request, while its threads run. It keeps references to the arguments.
class SearchRun {
 public:
  // Call Search::start() first.
  SearchRun(mcts::Search& search, const mcts::ThreadPool::Config& config, const Request& request,
            const Options& options, Control& control);

  // Reports until it is time to answer. It does not wait for the batches under way, which would make the move late.
  Answer think(const Listener& listener, std::mt19937_64& random);
  // Waits for those batches. `start` is when the search was started.
  Statistics finish(Control::Clock::time_point start);
  bool has_failed() const { return !threads_.fault().empty(); }

 private:
  void report_until_time_to_answer(const Listener& listener);
  Progress progress(std::span<const mcts::RootMove> root_moves, std::int64_t milliseconds) const;

  const mcts::Search& search_;
  const PlaySettings& settings_;
  const VarietySettings& variety_;
  bool is_analysis_;
  Control& control_;
  mcts::ThreadPool threads_;
  StopRule stop_rule_;
};

}  // namespace tokin::player
