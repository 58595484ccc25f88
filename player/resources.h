#pragma once

#include <functional>
#include <memory>

#include "mcts/thread_pool.h"
#include "nn/cache.h"
#include "nn/factory.h"
#include "player/options.h"

namespace tokin::player {

// Loads the network that the settings name on the back end that they ask for, and may have something to tell the user.
using EvaluatorFactory = std::function<std::unique_ptr<nn::Evaluator>(const nn::Settings&, const Notify&)>;

// What a Player's searches run on: the network, its cache and batches, and the mate solver. USI_Hash is shared out
// here.
class Resources {
 public:
  Resources(EvaluatorFactory factory, Notify notify) : factory_(std::move(factory)), notify_(std::move(notify)) {}

  // Rebuilds the parts whose settings have changed. `cores` is 0 for all. Returns whether it has loaded a network.
  bool prepare(nn::Settings network, const ResourceSettings& sizes, int cores);
  // Hears how each search ended. If the GPU seems lost, it loads the network anew on the CPU, where that stays until
  // the settings change, and returns true.
  bool recover_after_search(bool has_failed);
  void clear_cache();

  // These need prepare().
  std::int64_t tree_bytes() const;
  mcts::ThreadPool::Config thread_config() const;
  const nn::Evaluator& evaluator() const { return *backend_; }

  mate::Solver& solver(const ResourceSettings& sizes);

 private:
  void make_batches();
  void drop_batches();
  bool fall_back(const std::string& cause);

  EvaluatorFactory factory_;
  Notify notify_;
  nn::Settings network_;
  ResourceSettings sizes_;
  int cores_ = 0;
  int faults_in_a_row_ = 0;
  bool avoids_gpu_ = false;
  std::unique_ptr<nn::Evaluator> backend_;
  // The back end's, as the user last heard it.
  std::string description_;
  std::unique_ptr<nn::CachedEvaluator> cache_;
  std::vector<std::unique_ptr<nn::Batch>> batches_;
  int batch_size_ = 0;
  std::size_t solver_bytes_ = 0;
  std::unique_ptr<mate::Solver> solver_;
};

}  // namespace tokin::player
