#include "nn/backends/cpu/workers.h"

#include <system_error>

#include "io/error.h"

namespace tokin::nn::cpu {

Workers::Workers(int count) : free_places_(count) {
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
    for (auto& task : tasks) tasks_.push_back({std::move(task), std::this_thread::get_id()});
  }
  for (std::size_t woken = 0; woken < tasks.size(); ++woken) has_news_.notify_one();
}

void Workers::help() {
  std::unique_lock lock(mutex_);
  if (!can_start() || tasks_.front().poster != std::this_thread::get_id()) return;
  run_next(lock);
  if (can_start()) has_news_.notify_one();
}

void Workers::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_news_.wait(lock, [&] { return is_stopping_ || can_start(); });
    if (!can_start()) return;
    run_next(lock);
  }
}

void Workers::run_next(std::unique_lock<std::mutex>& lock) {
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  --free_places_;
  lock.unlock();
  task.run();
  lock.lock();
  ++free_places_;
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
