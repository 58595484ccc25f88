#include "csa/clock.h"

#include <algorithm>

namespace tokin::csa {

void Clock::charge(Color color, std::int64_t milliseconds) {
  left_[color] = std::max<std::int64_t>(0, left_[color] + rules_[color].increment - milliseconds);
}

void Clock::charge_set_move(Color color, std::int64_t milliseconds) {
  charge(color, milliseconds);
  left_[color] = std::min(left_[color], rules_[color].total);
}

player::ClockTimes Clock::times_for(Color color) const {
  const TimeRule& rule = rules_[color];
  if (rule.total == 0 && rule.byoyomi == 0 && rule.increment == 0) return {};
  // Where moves cost more than they bring, time must be left for the rest of the game.
  constexpr std::int64_t kMovesToProvideFor = 60;
  const std::int64_t drain = rule.byoyomi > 0 ? 0 : std::max<std::int64_t>(0, rule.least_cost - rule.increment);
  player::ClockTimes times{.byoyomi = rule.byoyomi};
  times.time[color] = std::max<std::int64_t>(0, left_[color] - kMovesToProvideFor * drain);
  times.increment[color] = rule.increment;
  return times;
}

}  // namespace tokin::csa
