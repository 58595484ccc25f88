#include "nn/backends/cpu/workers.h"

#include <algorithm>
#include <iterator>
#include <system_error>

#include "io/error.h"

namespace tokin::nn::cpu {

Workers::Workers(int count) {
  threads_.reserve(count);
  try {
    while (std::ssize(threads_) < count) threads_.emplace_back(&Workers::work, this);
  } catch (const std::system_error& error) {
    stop();
    throw Error("cannot start a thread: {}", error.what());
  }
}

void Workers::post(std::vector<std::packaged_task<void()>> tasks) {
  {
    const std::scoped_lock lock(mutex_);
    std::ranges::move(tasks, std::back_inserter(tasks_));
  }
  for (std::size_t woken = 0; woken < tasks.size(); ++woken) has_news_.notify_one();
}

void Workers::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    has_news_.wait(lock, [&] { return is_stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    std::packaged_task<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

void Workers::stop() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  has_news_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

}  // namespace tokin::nn::cpu
