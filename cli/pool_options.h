#pragma once

#include "cli/backends.h"
#include "cli/command_line.h"
#include "nn/cache.h"
#include "selfplay/search_pool.h"

namespace tokin::cli {

// The flags and the machinery of a subcommand that runs many searches at once.
class PoolOptions {
 public:
  explicit PoolOptions(CommandLine& line) {
    line.add("threads", threads_, 0, 256, "Threads that run searches. 0 chooses by the hardware.");
    line.add("cache", cache_megabytes_, 0, 1 << 20, "Megabytes of evaluation cache for each GPU.");
    line.add_settings(network_);
    // These searches have one leaf under way, and games have move limits of their own.
    line.add_settings(search_, {"Virtual_Loss", "Batch_Growth", "Draw_Ply"});
  }

  const mcts::Settings& search() const { return search_; }

  int threads() const { return threads_; }
  const nn::Settings& network() const { return network_; }
  // After open().
  const nn::Evaluator& evaluator() const { return *backend_; }

  // Call once the line is parsed.
  selfplay::SearchPool& open() {
    // The CPU would take hours to fill more.
    constexpr int kCpuMegabytes = 32;
    backend_ = load_evaluator(network_);
    const int gpus = backend_->gpu_count();
    const std::size_t megabytes = gpus > 0 ? gpus * cache_megabytes_ : std::min(cache_megabytes_, kCpuMegabytes);
    return pool_.emplace(cache_.emplace(*backend_, megabytes << 20), threads_);
  }

 private:
  int threads_ = 0;
  int cache_megabytes_ = 1024;
  nn::Settings network_;
  mcts::Settings search_;
  std::unique_ptr<nn::Evaluator> backend_;
  std::optional<nn::CachedEvaluator> cache_;
  std::optional<selfplay::SearchPool> pool_;
};

}  // namespace tokin::cli
