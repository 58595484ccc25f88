#include "mcts/root_move.h"

#include <array>
#include <cmath>
#include <limits>

namespace tokin::mcts {
namespace {

// Of the value's logarithm. Near 0 a standard error exceeds the value itself, so that the value's own bound would be
// the higher the worse the move is.
float lower_confidence_bound(const RootMove& move, float deviations) {
  const float value = std::clamp(move.value, std::numeric_limits<float>::min(), 1.0F);
  if (move.verdict.is_proven()) return std::log(value);
  // The variance of a game's result stands in for that of the values, which the graph does not keep.
  return std::log(value) - deviations * std::sqrt((1 - value) / (value * static_cast<float>(move.visits)));
}

}  // namespace

void put_choice_first(std::span<RootMove> root_moves, const Settings& settings) {
  if (root_moves.empty() || root_moves[0].verdict.proves(Verdict::kWin)) return;
  const auto is_outsider = [&](const RootMove& move) {
    return move.verdict.kind() == Verdict::kLoss ||
           std::int64_t{move.visits} * 100 <= std::int64_t{root_moves[0].visits} * settings.lcb_least_visits;
  };
  const auto outsiders = std::ranges::find_if(root_moves, is_outsider);
  const auto choice = std::ranges::max_element(root_moves.begin(), outsiders, {}, [&](const RootMove& move) {
    return lower_confidence_bound(move, hundredths(settings.lcb_deviations));
  });
  if (choice != outsiders) std::rotate(root_moves.begin(), choice, choice + 1);
}

bool is_close_race(std::span<const RootMove> root_moves, const Settings& settings) {
  if (!settings.search_extension || root_moves.size() < 2 || root_moves[1].verdict.kind() == Verdict::kLoss)
    return false;
  // put_choice_first() may have put another move ahead of the two most visited, so they are among the first three.
  std::array<std::int64_t, 3> visits = {root_moves[0].visits, root_moves[1].visits, 0};
  if (root_moves.size() > 2 && root_moves[2].verdict.kind() != Verdict::kLoss) visits[2] = root_moves[2].visits;
  std::ranges::sort(visits, std::greater{});
  return visits[0] * 100 < visits[1] * settings.extension_ratio;
}

}  // namespace tokin::mcts
