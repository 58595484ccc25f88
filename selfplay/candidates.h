#pragma once

#include <cstdint>

#include "mcts/root_move.h"

// The policy targets of hcpe3, which are visits.
namespace tokin::selfplay {

// A probability, rounded to visits. Moves that get none are left out, which keeps the file small.
inline std::uint32_t visits_of(float probability) {
  constexpr float kVisitsInAll = 2000;
  return (static_cast<std::uint32_t>(2 * kVisitsInAll * probability) + 1) / 2;
}

inline bool is_candidate(const mcts::RootMove& move) {
  return move.visits > 0 && move.verdict.kind() != mcts::Verdict::kLoss;
}

}  // namespace tokin::selfplay
