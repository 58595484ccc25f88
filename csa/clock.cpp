#include "csa/clock.h"

#include <algorithm>

namespace tokin::csa {
namespace {

std::int64_t left_after_move(std::int64_t left, const TimeRule& rule, std::int64_t milliseconds) {
  // Keeps sums of absurd increments from overflowing.
  constexpr std::int64_t kMostLeft = INT64_MAX / 16;
  return std::clamp<std::int64_t>(left + rule.increment - milliseconds, 0, kMostLeft);
}

}  // namespace

void Clock::charge(Color color, std::int64_t milliseconds) {
  left_[color] = left_after_move(left_[color], rules_[color], milliseconds);
  most_left_[color] = left_after_move(most_left_[color], rules_[color], milliseconds);
}

void Clock::charge_set_move(Color color, std::int64_t milliseconds) {
  left_[color] = std::min(left_after_move(left_[color], rules_[color], milliseconds), rules_[color].total);
  most_left_[color] = left_after_move(most_left_[color], rules_[color], 0);
}

std::optional<std::int64_t> Clock::longest_exchange() const {
  std::int64_t sum = 0;
  for (const Color color : {kBlack, kWhite}) {
    const TimeRule& rule = rules_[color];
    if (!rule.has_limit()) return std::nullopt;
    // Times that are rounded down hide up to one unit.
    sum += most_left_[color] + rule.increment + rule.byoyomi + rule.delay + rule.unit;
  }
  return sum;
}

player::ClockTimes Clock::times_for(Color color, std::int64_t spent) const {
  const TimeRule& rule = rules_[color];
  if (!rule.has_limit()) return {};
  // If the least charge for a move exceeds the increment, the difference is set aside for the rest of the game.
  constexpr std::int64_t kMovesToProvideFor = 60;
  const std::int64_t drain = rule.byoyomi > 0 ? 0 : std::max<std::int64_t>(0, rule.least_cost - rule.increment);
  player::ClockTimes times{.byoyomi = rule.byoyomi};
  times.time[color] = std::max<std::int64_t>(0, left_[color] - kMovesToProvideFor * drain) - spent;
  times.increment[color] = rule.increment;
  return times;
}

}  // namespace tokin::csa
