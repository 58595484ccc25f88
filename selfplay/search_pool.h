#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "mcts/search.h"
#include "nn/evaluator.h"

namespace tokin::selfplay {

// Work that needs one search after another, such as a game.
class Job {
 public:
  virtual ~Job() = default;

  // Called first with an unused search, and then whenever it has finished. Takes the result, starts the search anew
  // and returns true; or returns false if no work is left.
  virtual bool advance(mcts::Search& search) = 0;
};

// Runs many jobs at once, each with one leaf under way. A job's searches are therefore exactly those that it would
// have alone, and full batches come from the number of jobs.
class SearchPool {
 public:
  // 0 threads chooses by the hardware.
  SearchPool(nn::Evaluator& evaluator, int threads);

  // Makes up to `most_jobs` jobs and runs them to their ends; jobs of different threads run at the same time.
  // `on_wait` is called on the calling thread several times a second. The first exception ends all and is rethrown.
  void run(const std::function<std::unique_ptr<Job>()>& make_job, std::int64_t most_jobs,
           const std::function<void()>& on_wait = {});

  // Drops the jobs of the present run() where they stand. For any thread.
  void cancel() { is_cancelled_ = true; }

  // How many jobs run at once.
  std::int64_t capacity() const { return batch_size_ * std::ssize(batches_); }
  // Positions that the network has computed.
  std::int64_t evaluations() const { return evaluations_; }

 private:
  void drive(nn::Batch& batch, std::span<const std::unique_ptr<Job>> jobs);

  int batch_size_;
  std::vector<std::unique_ptr<nn::Batch>> batches_;
  std::atomic<bool> is_cancelled_ = false;
  std::atomic<std::int64_t> evaluations_ = 0;
};

}  // namespace tokin::selfplay
