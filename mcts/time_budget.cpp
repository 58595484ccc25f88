#include "mcts/time_budget.h"

#include <algorithm>

namespace tokin::mcts {
namespace {

// How many of our moves the main time is divided among. It is fewer than are likely to come, since searches that stop
// early leave about a third of their share unused.
std::int64_t moves_to_plan_for(int move_number, int plies_left) {
  constexpr int kAtStart = 40;
  constexpr int kAtLeast = 18;
  return std::min(std::max(kAtLeast, kAtStart - move_number / 3), plies_left / 2 + 2);
}

// Another move has a clearly better value than the chosen one, and enough visits to be believed.
bool is_unsettled(std::span<const RootMove> root_moves) {
  constexpr float kClearlyBetter = 0.01F;
  constexpr std::uint32_t kVisitRatio = 8;
  return std::ranges::any_of(root_moves.subspan(1), [&](const RootMove& other) {
    return other.visits > root_moves[0].visits / kVisitRatio && other.value > root_moves[0].value + kClearlyBetter;
  });
}

}  // namespace

TimeBudget::TimeBudget(const TimeLeft& left, int move_number, int plies_left, const TimeSettings& settings) {
  constexpr std::int64_t kMostTargets = 3;
  const std::int64_t margin = left.byoyomi > 0 ? settings.byoyomi_margin : settings.time_margin;
  // A margin larger than the whole clock should not stop all thought.
  const std::int64_t income = std::clamp<std::int64_t>(left.total(), 0, left.increment + left.byoyomi);
  const std::int64_t usable = std::max(left.total() - margin, income / 4);
  const std::int64_t share = std::max<std::int64_t>(0, left.main - margin) / moves_to_plan_for(move_number, plies_left);
  target_ = std::min(usable, share + left.increment + left.byoyomi);
  limit_ = std::min(usable, kMostTargets * target_);
  byoyomi_start_ = left.main + left.increment;
}

bool TimeBudget::should_stop(std::int64_t elapsed, std::int64_t playouts, std::span<const RootMove> root_moves,
                             const Settings& settings) {
  if (elapsed >= limit_) return true;
  if (is_exact_ || root_moves.empty()) return false;
  const bool is_forced = root_moves.size() == 1 || root_moves[1].verdict.kind() == Verdict::kLoss;
  if (is_forced) return root_moves[0].visits > 0;
  if (elapsed >= byoyomi_start_) return false;

  if (elapsed >= target_ && !is_extended_ && is_close_race(root_moves, settings)) {
    is_extended_ = true;
    target_ = std::min(limit_, target_ * settings.extension_factor / 100);
  }
  if (is_unsettled(root_moves)) return false;
  if (elapsed >= target_) return true;

  const bool may_yet_extend = !is_extended_ && is_close_race(root_moves, settings);
  if (may_yet_extend || playouts == 0) return false;
  // The search ends early if the second move cannot catch up in the time left. That needs the search's speed, which is
  // not known well until a tenth of the time has passed.
  if (elapsed * 10 < target_) return false;
  const double playouts_to_come = static_cast<double>(playouts) * static_cast<double>(target_ - elapsed) /
                                  static_cast<double>(std::max<std::int64_t>(1, elapsed));
  return root_moves[0].visits > root_moves[1].visits + playouts_to_come;
}

}  // namespace tokin::mcts
