#include "mcts/value_correction.h"

#include <algorithm>
#include <cmath>

#include "engine/split_mix.h"

namespace tokin::mcts {

float shift_odds(float value, float shift) {
  const float winning = value * std::exp(shift);
  return winning / (winning + (1 - value));
}

void ValueCorrection::prepare(std::int64_t playouts, std::int64_t search_bytes, bool may_keep) {
  // A playout writes about one new key. In a longer search than the largest table holds, new keys replace old ones.
  constexpr std::int64_t kEntriesPerPlayout = 8;
  constexpr std::int64_t kMostEntries = 1 << 20;
  const std::int64_t wanted = kEntriesPerPlayout * std::min(playouts, kMostEntries / kEntriesPerPlayout);
  // A playout takes five times as much in the graph, so this binds only on searches that memory limits anyway.
  const std::int64_t allowed = std::max<std::int64_t>(1, search_bytes / 5 / kEntryBytes);
  const std::int64_t size = std::clamp<std::int64_t>(wanted, 1, allowed);
  if (may_keep && size <= std::ssize(entries_) && std::ssize(entries_) <= allowed) return;
  entries_ = std::vector<std::atomic<Entry>>(size);
}

ValueCorrection::Keys ValueCorrection::keys_of(const MoveContext& context) {
  const auto key = [&](std::uint64_t kind, std::uint64_t one, std::uint64_t other) {
    return scrambled((2 * kind + context.mover) << 32 | one << 16 | other);
  };
  const std::uint16_t first = context.first_choice.bits();
  const std::uint16_t second = context.second_choice.bits();
  return {key(1, context.before_last.bits(), context.last.bits()), key(2, context.last.bits(), first),
          key(3, std::min(first, second), std::max(first, second))};
}

float ValueCorrection::read(std::uint64_t key) const {
  const Entry entry = entries_[place_of(key)].load(std::memory_order_relaxed);
  return entry.tag == static_cast<std::uint16_t>(key) ? static_cast<float>(entry.shift) / kStepsInOne : 0;
}

void ValueCorrection::write(std::uint64_t key, float shift) {
  constexpr float kLargestShift = 2;
  const auto steps = static_cast<std::int16_t>(std::clamp(shift, -kLargestShift, kLargestShift) * kStepsInOne);
  entries_[place_of(key)].store({static_cast<std::uint16_t>(key), steps}, std::memory_order_relaxed);
}

// A step of gradient descent on the cross-entropy. A deeper search is more reliable, and gets a larger step.
void ValueCorrection::learn(const MoveContext& context, float network_value, float searched_value,
                            std::uint32_t visits) {
  constexpr float kRateAtOneVisit = 0.25F;
  // Much more would overshoot, as the three keys' steps add up.
  constexpr float kLargestRate = 1.5F;
  const float rate = std::min(kLargestRate, kRateAtOneVisit * std::sqrt(std::sqrt(static_cast<float>(visits))));
  const Keys keys = keys_of(context);
  const float error = searched_value - shift_odds(network_value, sum_of(keys));
  for (const std::uint64_t key : keys) write(key, read(key) + rate * error);
}

}  // namespace tokin::mcts
