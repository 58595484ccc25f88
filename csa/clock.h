#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "engine/rules/types.h"
#include "player/clock_times.h"

namespace tokin::csa {

// One side's time control, in milliseconds.
struct TimeRule {
  // The unit of the server's times, as in ",T3".
  std::int64_t unit = 1000;
  std::int64_t total = 0;
  std::int64_t byoyomi = 0;
  std::int64_t increment = 0;
  // The most that a minimum charge or rounding up can add to the time that a move took.
  std::int64_t least_cost = 0;
  // The time at the start of each move that is not charged.
  std::int64_t delay = 0;

  bool has_limit() const { return total != 0 || byoyomi != 0 || increment != 0; }
};

// Follows the server's clocks by the time that it reports for each move.
class Clock {
 public:
  explicit Clock(const std::array<TimeRule, 2>& rules)
      : rules_(rules), left_{rules[kBlack].total, rules[kWhite].total}, most_left_(left_) {}

  void charge(Color color, std::int64_t milliseconds);
  // For a move that came with the game's summary. Servers differ on whether such moves cost time and earn increments,
  // so this assumes the worst.
  void charge_set_move(Color color, std::int64_t milliseconds);

  // What that side has for its move, of which `spent` is already gone. Empty if there is no limit.
  player::ClockTimes times_for(Color color, std::int64_t spent = 0) const;
  // The longest that a move by each side can take together. None if a side has no limit.
  std::optional<std::int64_t> longest_exchange() const;

 private:
  std::array<TimeRule, 2> rules_;
  // By colour: the least and the most that the server's clock may show.
  std::array<std::int64_t, 2> left_;
  std::array<std::int64_t, 2> most_left_;
};

}  // namespace tokin::csa
