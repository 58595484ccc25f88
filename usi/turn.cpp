#include "usi/turn.h"

namespace tokin::usi {

void Turn::stop() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
  }
  wake();
}

void Turn::ponder_hit(const ClockTimes& clock) {
  {
    const std::scoped_lock lock(mutex_);
    if (!go_.ponder) return;
    go_.ponder = false;
    if (!clock.empty()) go_.clock = clock;
    clock_start_ = Clock::now();
  }
  wake();
}

void Turn::wake() {
  const std::scoped_lock lock(mutex_);
  has_news_ = true;
  changed_.notify_all();
}

Turn::State Turn::state() const {
  const std::scoped_lock lock(mutex_);
  const auto since = [now = Clock::now()](Clock::time_point then) {
    return std::chrono::duration_cast<std::chrono::milliseconds>(now - then).count();
  };
  return {go_, is_stopped_, since(start_), since(clock_start_)};
}

void Turn::wait(std::chrono::milliseconds at_most) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, at_most, [this] { return has_news_; });
  has_news_ = false;
}

void Turn::wait_until_may_answer() {
  while (!state().may_answer()) wait(std::chrono::hours(1));
}

}  // namespace tokin::usi
