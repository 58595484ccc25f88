#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace tokin::nn::cpu {

// Threads that start tasks in the order in which they came, and sleep when there are none.
class Workers {
 public:
  // Throws Error if the system refuses a thread.
  explicit Workers(int count);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { stop(); }

  // Adds all of them, with no other caller's tasks between.
  void post(std::vector<std::packaged_task<void()>> tasks);
  // For a thread that is about to wait for the tasks that it posted. If one of them is next and could start, runs it in
  // a worker's place. The system often wakes two workers on one core, and leaves the waiting thread's core idle.
  void help();

 private:
  struct Task {
    std::packaged_task<void()> run;
    std::thread::id poster;
  };

  bool can_start() const { return !tasks_.empty() && free_places_ > 0; }
  void run_next(std::unique_lock<std::mutex>& lock);
  void work();
  // Returns when all tasks are done.
  void stop();

  std::mutex mutex_;
  std::condition_variable has_news_;
  std::deque<Task> tasks_;
  // No more tasks run at once than there are workers.
  int free_places_;
  bool is_stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace tokin::nn::cpu
