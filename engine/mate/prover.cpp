#include "engine/mate/prover.h"

namespace tokin::mate {

std::optional<Mate> Prover::prove(const Problem& problem, int nodes) {
  constexpr std::size_t kTableBytesPerNode = 48;
  if (problem.max_plies < 1) return std::nullopt;
  const ProofSearch::StopTest never = [](std::uint64_t /*nodes*/) { return false; };
  search_.renew_table(nodes * kTableBytesPerNode);
  search_.start(problem.position, {problem.position.mover(), problem.avoid}, never);
  search_.limit_nodes(nodes);
  const auto [state, move] = search_.search(problem.position, (std::min(problem.max_plies, kMostPlies) - 1) | 1);
  return state.is_mate() ? std::optional(Mate{move, state.plies}) : std::nullopt;
}

}  // namespace tokin::mate
