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

 private:
  void work();
  // Returns when all tasks are done.
  void stop();

  std::mutex mutex_;
  std::condition_variable has_news_;
  std::deque<std::packaged_task<void()>> tasks_;
  bool is_stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace tokin::nn::cpu
