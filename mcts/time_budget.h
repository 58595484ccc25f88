#pragma once

#include <cstdint>
#include <span>

#include "mcts/root_move.h"

// How long to think. Times are in milliseconds, and the caller reads the clock.
namespace tokin::mcts {

struct TimeSettings {
  int byoyomi_margin = 30;
  int time_margin = 1000;

  template <class Visit>
  void declare(Visit&& visit) {
    visit("Byoyomi_Margin", byoyomi_margin, 0, 600'000, "Milliseconds of the byoyomi to leave unused.");
    visit("Time_Margin", time_margin, 0, 600'000, "Milliseconds to keep on a clock without byoyomi.");
  }
};

// Of the side to move.
struct TimeLeft {
  // Without this move's increment; may be negative.
  std::int64_t main = 0;
  std::int64_t increment = 0;
  std::int64_t byoyomi = 0;

  std::int64_t total() const { return main + increment + byoyomi; }
};

class TimeBudget {
 public:
  // `plies_left` is what the move limit leaves.
  TimeBudget(const TimeLeft& left, int move_number, int plies_left, const TimeSettings& settings);
  // All of it is used, whatever the search finds.
  static TimeBudget exactly(std::int64_t time) { return TimeBudget(time); }

  // What a move of ordinary difficulty gets.
  std::int64_t target() const { return target_; }
  // No search runs past this.
  std::int64_t limit() const { return limit_; }

  // `playouts` were made in the `elapsed` time, and `root_moves` are ranked. It may extend the target.
  bool should_stop(std::int64_t elapsed, std::int64_t playouts, std::span<const RootMove> root_moves,
                   const Settings& settings);

 private:
  explicit TimeBudget(std::int64_t time) : target_(time), limit_(time), is_exact_(true) {}

  std::int64_t target_;
  std::int64_t limit_;
  // From then on, time that is not used is lost, so the search goes on to the limit.
  std::int64_t byoyomi_start_ = 0;
  bool is_exact_ = false;
  bool is_extended_ = false;
};

}  // namespace tokin::mcts
