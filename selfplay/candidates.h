#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/formats/record.h"
#include "mcts/root_move.h"

// The policy targets of hcpe3, which are visits.
namespace tokin::selfplay {

// Rounds the probability of each `move_at(index)` to visits. Moves that get none are left out, to keep files small.
// Each remainder is carried to the next move, or unlikely moves would never get a visit, and be trained towards 0.
std::vector<Candidate> as_visits(std::span<const float> policy, std::invocable<std::size_t> auto move_at) {
  constexpr float kVisitsInAll = 2000;
  constexpr std::uint32_t kPartsOfVisit = 1 << 16;
  std::array<Candidate, kMaxLegalMoves> kept;
  std::size_t count = 0;
  std::uint32_t carried = kPartsOfVisit / 2;
  for (std::size_t index = 0; index < policy.size(); ++index) {
    const std::uint32_t parts = carried + static_cast<std::uint32_t>(kVisitsInAll * kPartsOfVisit * policy[index]);
    carried = parts % kPartsOfVisit;
    kept[count] = {move_at(index), parts / kPartsOfVisit};
    // Without a branch, which no processor could predict.
    count += static_cast<std::size_t>(parts >= kPartsOfVisit);
  }
  return {kept.data(), kept.data() + count};
}

inline bool is_candidate(const mcts::RootMove& move) {
  return move.visits > 0 && move.verdict.kind() != mcts::Verdict::kLoss;
}

}  // namespace tokin::selfplay
