#pragma once

#include <list>

#include "cli/backends.h"
#include "cli/command_line.h"
#include "mcts/search_pool.h"
#include "nn/cache.h"

namespace tokin::cli {

// The flags and the machinery of a subcommand that runs many searches at once.
class PoolOptions {
 public:
  explicit PoolOptions(CommandLine& line, const mcts::Settings& defaults = {}, bool may_be_wide = false,
                       int batch_growth = 0)
      : search_(defaults) {
    search_.batch_growth = batch_growth;
    line.add("threads", threads_, 0, 256, "Threads that run searches. 0 chooses by the hardware.");
    line.add("cache", cache_megabytes_, 0, 1 << 20, "Megabytes of evaluation cache for each GPU.");
    line.add_settings(network_);
    // Games have move limits of their own.
    if (may_be_wide) {
      line.add_settings(search_, {"Draw_Ply"});
    } else {
      line.add_settings(search_, {"Virtual_Loss", "Batch_Growth", "Draw_Ply"});
    }
  }

  const mcts::Settings& search() const { return search_; }

  int threads() const { return threads_; }
  const nn::Settings& network() const { return network_; }
  // After open().
  const nn::Evaluator& evaluator() const { return *backends_[0]; }

  // Call once the line is parsed.
  mcts::SearchPool& open() { return open(std::array{network_}); }
  mcts::SearchPool& open(std::span<const nn::Settings> networks) {
    std::vector<nn::Evaluator*> evaluators;
    for (const nn::Settings& network : networks) {
      nn::Evaluator& backend = *backends_.emplace_back(load_evaluator(network));
      const std::size_t bytes = std::size_t{1 << 20} * cache_megabytes_ * backend.attributes().devices;
      evaluators.push_back(&caches_.emplace_back(backend, bytes / networks.size()));
    }
    return pool_.emplace(evaluators, threads_);
  }

 private:
  int threads_ = 0;
  int cache_megabytes_ = 1024;
  nn::Settings network_;
  mcts::Settings search_;
  std::vector<std::unique_ptr<nn::Evaluator>> backends_;
  std::list<nn::CachedEvaluator> caches_;
  std::optional<mcts::SearchPool> pool_;
};

}  // namespace tokin::cli
