#include "review/mates.h"

#include "engine/rules/movegen.h"

namespace tokin::review {
namespace {

constexpr std::uint64_t kQuickNodes = 50'000;
// A review names a mate's length, and the first proof is often far from the shortest. Few positions have one.
constexpr std::uint64_t kNodesWithMate = 1'000'000;

std::size_t table_bytes(Effort effort) { return effort == Effort::kQuick ? 1 << 20 : 8 << 20; }

mate::Solution solve_with(mate::Solver& solver, const Game& game, Effort effort) {
  std::uint64_t most_nodes = effort == Effort::kQuick ? kQuickNodes : 10 * kQuickNodes;
  const std::vector<std::uint64_t> repeated = game.keys_on_last_repetition();
  return solver.solve(
      {game.position(), mate::kMaxMatePlies, repeated}, [&](std::uint64_t nodes) { return nodes > most_nodes; },
      [&](const std::vector<Move>& /*line*/) { most_nodes = kNodesWithMate; });
}

}  // namespace

mate::Solution find_mate(const Game& game, Effort effort) {
  mate::Solver solver(table_bytes(effort));
  return solve_with(solver, game, effort);
}

std::optional<std::vector<Move>> find_line_to_being_mated(const Game& game) {
  const Result defeat = win_for(opponent(game.position().mover()));
  std::vector<Move> longest;
  if (const auto outcome = game.outcome()) return outcome->result == defeat ? std::optional(longest) : std::nullopt;
  if (!game.position().in_check()) return std::nullopt;

  mate::Solver solver(table_bytes(Effort::kThorough));
  for (const Move evasion : legal_moves(game.position())) {
    Game evaded = game;
    evaded.play(evasion);
    std::vector<Move> line = {evasion};
    if (const auto outcome = evaded.outcome()) {
      if (outcome->result != defeat) return std::nullopt;
    } else {
      const mate::Solution solution = solve_with(solver, evaded, Effort::kThorough);
      if (solution.conclusion != mate::Conclusion::kMate) return std::nullopt;
      line.insert(line.end(), solution.line.begin(), solution.line.end());
    }
    if (line.size() > longest.size()) longest = std::move(line);
  }
  return longest;
}

}  // namespace tokin::review
