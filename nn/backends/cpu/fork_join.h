#pragma once

#include <atomic>
#include <functional>
#include <thread>

namespace tokin::nn::cpu {

// Lets threads that have no board of their own help one that has. The tasks are too short to sleep between.
class ForkJoin {
 public:
  void assemble() { is_dismissed_ = false; }
  void dismiss() { is_dismissed_ = true; }

  // For the leader: runs task(0) to task(count - 1), which must not throw.
  void for_each(int count, const std::function<void(int)>& task) {
    task_ = &task;
    count_ = count;
    unfinished_ = count;
    unclaimed_ = count;
    while (unfinished_ > 0) take_a_task();
  }

  // For any number of other threads, until dismiss().
  void help() {
    while (!is_dismissed_) take_a_task();
  }

 private:
  void take_a_task() {
    int left = unclaimed_;
    if (left == 0) return std::this_thread::yield();
    if (!unclaimed_.compare_exchange_weak(left, left - 1)) return;
    (*task_)(count_ - left);
    --unfinished_;
  }

  // A helper reads these two only while it has an unfinished task, and the leader changes them only when none has.
  const std::function<void(int)>* task_ = nullptr;
  int count_ = 0;
  std::atomic<int> unclaimed_ = 0;
  std::atomic<int> unfinished_ = 0;
  std::atomic<bool> is_dismissed_ = false;
};

}  // namespace tokin::nn::cpu
