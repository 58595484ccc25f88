#pragma once

#include <condition_variable>
#include <functional>
#include <string>
#include <thread>

#include "engine/mate/dfpn.h"
#include "mcts/worker.h"

namespace tokin::mcts {

// The threads that drive one search from its start to its end: a Worker for each batch, and the mate solver at the
// root.
class ThreadPool {
 public:
  struct Config {
    std::span<const std::unique_ptr<nn::Batch>> batches;
    int batch_size;
    int smallest_batch;
    // Null for none. It keeps what it has learned only for a search that continues the last one.
    mate::Solver* solver;
    std::int64_t solver_nodes;
  };

  // `on_change` is called, from any thread, when a new root is evaluated, the search is finished, the solver ends or a
  // fault occurs.
  ThreadPool(Search& search, const Config& config, std::function<void()> on_change);
  ~ThreadPool() { join(); }

  // Returns at once. Batches that are under way still reach the graph.
  void stop();
  void join();

  bool is_solver_done() const { return is_solver_done_; }
  // The first failure, which has stopped the workers. Empty if there was none.
  std::string fault() const;
  // Summed over the batches that have returned.
  Counts counts() const;

 private:
  // Runs the job on a new thread. If the thread cannot start or the job throws, that becomes the fault().
  void launch(std::function<void()> job);
  void fail(const std::string& reason);

  void work(int thread);
  // Returns the size of the thread's next batch, or 0 if it is time to end.
  int wait_for_room(int thread);
  void solve();

  Search& search_;
  Config config_;
  std::function<void()> on_change_;
  std::stop_source stop_;
  std::atomic<bool> is_solver_done_;

  mutable std::mutex mutex_;
  std::condition_variable room_made_;
  // How many batches have added playouts to the graph. Raised only under the mutex.
  std::atomic<std::int64_t> returns_ = 0;
  std::string fault_;
  Counts counts_;
  std::vector<std::thread> threads_;
};

}  // namespace tokin::mcts
