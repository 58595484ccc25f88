#pragma once

#include <algorithm>
#include <mutex>
#include <span>
#include <vector>

namespace tokin::nn::cudnn {

// A pass over few boards takes nearly as long as one over many, and a search's threads bring small batches. So batches
// wait here until a lane is idle, and then share its next pass. There is no thread of its own: whoever calls starts
// what can be started.
//
// A Batch has load(). A Lane has launch(batches), which returns at once, and is_idle() and wait() for its last pass.
template <class Lane, class Batch>
class PassQueue {
 public:
  PassQueue(std::span<Lane> lanes, int capacity) : capacity_(capacity) {
    for (Lane& lane : lanes) lanes_.push_back(&lane);
  }

  void submit(Batch& batch) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(&batch);
    launch_waiting(batch);
  }

  bool has_launched(const Batch& batch) {
    const std::scoped_lock lock(mutex_);
    return launch_waiting(batch);
  }

  void await_launch(const Batch& batch) {
    for (std::unique_lock lock(mutex_); !launch_waiting(batch); lock.lock()) {
      Lane& oldest = *lanes_.front();
      lock.unlock();
      withdraw_on_error(batch, [&] { oldest.wait(); });
    }
  }

  void withdraw(const Batch& batch) {
    const std::scoped_lock lock(mutex_);
    std::erase(waiting_, &batch);
  }

 private:
  // After an error the caller may clear its batch. The others stay, and meet the error themselves.
  void withdraw_on_error(const Batch& batch, const auto& action) try { action(); } catch (...) {
    withdraw(batch);
    throw;
  }

  // Returns whether the caller's batch has been launched, now or earlier.
  bool launch_waiting(const Batch& own) {
    withdraw_on_error(own, [&] {
      while (!waiting_.empty()) {
        const auto idle = std::ranges::find_if(lanes_, [](const Lane* lane) { return lane->is_idle(); });
        if (idle == lanes_.end()) break;
        auto end = waiting_.begin();
        for (int boards = 0; end != waiting_.end() && boards + (*end)->load() <= capacity_; ++end)
          boards += (*end)->load();
        (*idle)->launch(std::span(waiting_.begin(), end));
        waiting_.erase(waiting_.begin(), end);
        std::rotate(idle, idle + 1, lanes_.end());
      }
    });
    return std::ranges::count(waiting_, &own) == 0;
  }

  int capacity_;
  std::recursive_mutex mutex_;
  // In the order of their last launches.
  std::vector<Lane*> lanes_;
  std::vector<Batch*> waiting_;
};

}  // namespace tokin::nn::cudnn
