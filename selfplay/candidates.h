#pragma once

#include <cstdint>

#include "mcts/root_move.h"

// The policy targets of hcpe3, which are visits.
namespace tokin::selfplay {

// Rounds one position's probabilities to visits. Moves that get none are left out, which keeps the file small. Each
// remainder is carried to the next move, or unlikely moves would never get a visit, and be trained towards 0.
class VisitRounder {
 public:
  std::uint32_t operator()(float probability) {
    constexpr float kVisitsInAll = 2000;
    const std::uint32_t parts = carried_ + static_cast<std::uint32_t>(kVisitsInAll * kParts * probability);
    carried_ = parts % kParts;
    return parts / kParts;
  }

 private:
  // Of a visit.
  static constexpr std::uint32_t kParts = 1 << 16;
  std::uint32_t carried_ = kParts / 2;
};

inline bool is_candidate(const mcts::RootMove& move) {
  return move.visits > 0 && move.verdict.kind() != mcts::Verdict::kLoss;
}

}  // namespace tokin::selfplay
