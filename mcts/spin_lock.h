#pragma once

#include <atomic>
#include <thread>

namespace tokin::mcts {

// A lock of one byte, for what is held for nanoseconds.
class SpinLock {
 public:
  void lock() {
    constexpr int kSpinsBeforeYielding = 2000;
    while (is_locked_.exchange(true, std::memory_order_acquire)) {
      for (int spins = 1; is_locked_.load(std::memory_order_relaxed); ++spins) {
        if (spins % kSpinsBeforeYielding == 0) std::this_thread::yield();
      }
    }
  }
  void unlock() { is_locked_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_locked_ = false;
};

}  // namespace tokin::mcts
