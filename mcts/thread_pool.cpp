#include "mcts/thread_pool.h"

#include <utility>

namespace tokin::mcts {

ThreadPool::ThreadPool(Search& search, const Config& config, std::function<void()> on_change)
    : search_(search),
      config_(config),
      on_change_(std::move(on_change)),
      is_solver_done_(config.solver == nullptr || search.is_restricted()) {
  for (int thread = 0; thread < std::ssize(config.batches); ++thread) launch([this, thread] { work(thread); });
  if (!is_solver_done_) launch([this] { solve(); });
}

void ThreadPool::launch(std::function<void()> job) {
  try {
    threads_.emplace_back([this, job = std::move(job)] {
      try {
        job();
      } catch (const std::exception& error) {
        fail(error.what());
      }
    });
  } catch (const std::exception& error) {
    fail(std::string("cannot start a thread: ") + error.what());
  }
}

void ThreadPool::fail(const std::string& reason) {
  {
    const std::scoped_lock lock(mutex_);
    if (fault_.empty()) fault_ = reason;
  }
  on_change_();
}

void ThreadPool::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stop_.request_stop();
  }
  room_made_.notify_all();
}

void ThreadPool::join() {
  stop();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

std::string ThreadPool::fault() const {
  const std::scoped_lock lock(mutex_);
  return fault_;
}

Counts ThreadPool::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

int ThreadPool::wait_for_room(int thread) {
  const auto workers = static_cast<int>(config_.batches.size());
  std::unique_lock lock(mutex_);
  for (; !stop_.stop_requested() && fault_.empty(); room_made_.wait(lock)) {
    // The width is shared among as many threads as can each have a batch of useful size, since small batches return
    // sooner. At least two work, so that the GPU is busy while one backs up.
    const int width = search_.width(config_.batch_size);
    const int working = std::min(workers, std::max(2, width / config_.smallest_batch));
    if (thread < working) return std::min(config_.batch_size, width / working);
  }
  return 0;
}

void ThreadPool::work(int thread) {
  nn::Batch& batch = *config_.batches[thread];
  Worker worker(search_);
  try {
    mate::Prover prover;
    // A lone thread's search of a fixed number of playouts must repeat exactly, so neither time nor the cache's
    // contents may affect it.
    const bool is_alone = config_.batches.size() == 1;
    const bool refills_cache_hits = !is_alone || !search_.has_playout_limit();
    while (const int size = wait_for_room(thread)) {
      const bool had_root = search_.graph().root() != nullptr;
      const std::int64_t returns_seen = returns_;
      batch.clear();
      const int playouts = worker.fill(batch, size, refills_cache_hits);
      batch.submit();
      worker.find_mates(prover, /*may_put_off=*/!is_alone);
      batch.wait();
      worker.apply(batch);
      std::unique_lock lock(mutex_);
      counts_ += worker.take_counts();
      counts_.batch_slots += batch.load() > 0 ? size : 0;
      if (playouts == 0) {
        // Every visit collided or the budget is claimed, and that lasts until another batch returns.
        if (!stop_.stop_requested() && returns_ == returns_seen) room_made_.wait(lock);
        continue;
      }
      ++returns_;
      lock.unlock();
      room_made_.notify_all();
      if (!had_root || search_.is_finished()) on_change_();
    }
  } catch (const std::exception& error) {
    worker.abandon();
    fail(error.what());
  }
}

void ThreadPool::solve() {
  const Position& position = search_.graph().game().position();
  if (!search_.is_continuation()) config_.solver->forget();
  config_.solver->solve(
      {position, search_.plies_for_mate(position), search_.repeated_keys()},
      [this](std::uint64_t nodes) { return stop_.stop_requested() || std::cmp_greater(nodes, config_.solver_nodes); },
      [this](const std::vector<Move>& line) {
        search_.add_mate(line, static_cast<int>(line.size()));
        on_change_();
      });
  is_solver_done_ = true;
  on_change_();
}

}  // namespace tokin::mcts
