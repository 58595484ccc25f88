#pragma once

#include <array>
#include <cstdint>

#include "engine/rules/types.h"
#include "player/clock_times.h"

namespace tokin::csa {

// One side's, in milliseconds.
struct TimeRule {
  // What a T counts.
  std::int64_t unit = 1000;
  std::int64_t total = 0;
  std::int64_t byoyomi = 0;
  std::int64_t increment = 0;
  // That any move may cost beyond the time that it took.
  std::int64_t least_cost = 0;
};

// The server's clocks, as its reports of the time used show them.
class Clock {
 public:
  explicit Clock(const std::array<TimeRule, 2>& rules)
      : rules_(rules), left_{rules[kBlack].total, rules[kWhite].total} {}

  void charge(Color color, std::int64_t milliseconds);
  // Of a move that came with the first position. Servers differ on whether those count, so they can only cost time.
  void charge_set_move(Color color, std::int64_t milliseconds);

  // For that side to think by. Empty if there is no limit.
  player::ClockTimes times_for(Color color) const;

 private:
  std::array<TimeRule, 2> rules_;
  std::array<std::int64_t, 2> left_;
};

}  // namespace tokin::csa
