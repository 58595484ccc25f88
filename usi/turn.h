#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "usi/messages.h"

namespace tokin::usi {

// One go command while it runs: what the GUI has said since, and the time that has passed. For any thread.
class Turn {
 public:
  using Clock = std::chrono::steady_clock;

  struct State {
    Go go;
    bool is_stopped = false;
    // From go, and from go or ponderhit, whichever started our clock.
    std::int64_t milliseconds = 0;
    std::int64_t clock_milliseconds = 0;

    // Pondering and infinite analysis end only when the GUI says so.
    bool may_answer() const { return is_stopped || !(go.ponder || go.infinite); }
  };

  Turn(Go go, Clock::time_point start) : go_(std::move(go)), start_(start), clock_start_(start) {}

  void stop();
  // An empty clock leaves that of the go command.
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
  Go go_;
  bool is_stopped_ = false;
  Clock::time_point start_;
  Clock::time_point clock_start_;
};

}  // namespace tokin::usi
