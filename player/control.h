#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "player/request.h"

namespace tokin::player {

// What changes while a request runs: what the caller has said since, and the time that has passed. For any thread.
class Control {
 public:
  using Clock = std::chrono::steady_clock;

  struct State {
    ClockTimes clock;
    bool is_stopped = false;
    // Pondering and infinite analysis end only when the caller says so.
    bool may_answer = true;
    // The time since the request, and the time since our clock started, which after pondering is at the ponder hit.
    std::int64_t milliseconds = 0;
    std::int64_t clock_milliseconds = 0;
  };

  Control(const Request& request, Clock::time_point start)
      : clock_(request.clock),
        is_infinite_(request.is_infinite),
        is_pondering_(request.is_pondering),
        start_(start),
        clock_start_(start) {}

  void stop();
  // With an empty clock, the request's clock still holds.
  void ponder_hit(const ClockTimes& clock);
  // Ends the present or the next wait().
  void wake();

  State state() const;
  void wait(std::chrono::milliseconds at_most);
  void wait_until_may_answer();

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  bool has_news_ = false;
  ClockTimes clock_;
  bool is_infinite_;
  bool is_pondering_;
  bool is_stopped_ = false;
  Clock::time_point start_;
  Clock::time_point clock_start_;
};

}  // namespace tokin::player
