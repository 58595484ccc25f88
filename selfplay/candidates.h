#pragma once

#include <vector>

#include "engine/formats/record.h"
#include "mcts/root_move.h"

// The policy targets of hcpe3, which are visits.
namespace tokin::selfplay {

constexpr float kVisitsOfPolicy = 2000;

// Stores a probability as visits. A move that rounds to none is left out, which keeps the file small.
inline void add_as_visits(std::vector<Candidate>& candidates, Move move, float probability) {
  const float visits = probability * kVisitsOfPolicy;
  if (visits >= 0.5F) candidates.push_back({move, (static_cast<std::uint32_t>(2 * visits) + 1) / 2});
}

inline bool is_candidate(const mcts::RootMove& move) {
  return move.visits > 0 && move.verdict.kind() != mcts::Verdict::kLoss;
}

}  // namespace tokin::selfplay
