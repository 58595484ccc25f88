#include "player/control.h"

namespace tokin::player {

void Control::stop() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
  }
  wake();
}

void Control::ponder_hit(const ClockTimes& clock) {
  {
    const std::scoped_lock lock(mutex_);
    if (!is_pondering_) return;
    is_pondering_ = false;
    if (!clock.empty()) clock_ = clock;
    clock_start_ = Clock::now();
  }
  wake();
}

void Control::wake() {
  const std::scoped_lock lock(mutex_);
  has_news_ = true;
  changed_.notify_all();
}

Control::State Control::state() const {
  const std::scoped_lock lock(mutex_);
  const auto since = [now = Clock::now()](Clock::time_point then) {
    return std::chrono::duration_cast<std::chrono::milliseconds>(now - then).count();
  };
  return {clock_, is_stopped_, is_stopped_ || !(is_pondering_ || is_infinite_), since(start_), since(clock_start_)};
}

void Control::wait(std::chrono::milliseconds at_most) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, at_most, [this] { return has_news_; });
  has_news_ = false;
}

void Control::wait_until_may_answer() {
  while (!state().may_answer) wait(std::chrono::hours(1));
}

}  // namespace tokin::player
