#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>

#include "engine/mate/prover.h"
#include "mcts/search.h"
#include "nn/evaluator.h"

namespace tokin::mcts {

// Work that needs one search after another, such as a game.
class Task {
 public:
  virtual ~Task() = default;

  // Called first with an unused search, and then whenever it has finished. Takes the result, starts the search anew
  // and returns true; or returns false if no work is left.
  virtual bool advance(Search& search) = 0;
  // Which of the pool's evaluators the present search uses.
  virtual int network() const { return 0; }
  // Whether it has Search::width() leaves under way, as in play, and not just one.
  virtual bool is_wide() const { return false; }
};

// Runs many tasks at once, and fills batches from the leaves of all. A task's searches are exactly those that it would
// have alone.
class SearchPool {
 public:
  // 0 threads chooses by the hardware.
  SearchPool(std::span<nn::Evaluator* const> evaluators, int threads);
  SearchPool(nn::Evaluator& evaluator, int threads) : SearchPool(std::array{&evaluator}, threads) {}

  // Makes up to `most_tasks` tasks and runs them to their ends; tasks of different threads run at the same time.
  // `on_wait` is called on the calling thread several times a second. The first exception ends all and is rethrown.
  // `usual_leaves` is about how many leaves a task has under way.
  void run(const std::function<std::unique_ptr<Task>()>& make_task, std::int64_t most_tasks,
           const std::function<void()>& on_wait = {}, int usual_leaves = 1);

  // Drops the tasks of the present run() where they stand. For any thread.
  void cancel() { is_cancelled_ = true; }

  // How many tasks run at once.
  std::int64_t capacity() const { return batch_size_ * std::ssize(batches_) * std::ssize(batches_[0]); }
  // How many tasks fill the batches, if each has about `leaves` under way.
  std::int64_t tasks_to_fill(int leaves) const { return std::max<std::int64_t>(2, capacity() / leaves); }
  // A cap for each tree, so that the trees of this many tasks fit in memory together.
  std::int64_t tree_bytes_for(std::int64_t tasks) const {
    constexpr std::int64_t kBytesOfAllTrees = std::int64_t{4} << 30;
    return kBytesOfAllTrees / std::min(tasks, capacity());
  }
  // Positions that the network has computed.
  std::int64_t evaluations() const { return evaluations_; }

 private:
  // One for each evaluator.
  using Batches = std::vector<std::unique_ptr<nn::Batch>>;
  struct Slot;

  void drive(const Batches& batches, std::span<const std::unique_ptr<Task>> tasks);
  void gather_leaves(Slot& slot, const Batches& batches, mate::Prover& prover) const;

  int batch_size_;
  int smallest_batch_;
  // By thread.
  std::vector<Batches> batches_;
  std::atomic<bool> is_cancelled_ = false;
  std::atomic<std::int64_t> evaluations_ = 0;
};

}  // namespace tokin::mcts
