#include "engine/mate/timed_solve.h"

#include <ctime>
#include <optional>

namespace tokin::mate {

TimedSolution solve_within(Solver& solver, const Problem& problem, double max_seconds) {
  const std::clock_t start = std::clock();
  const auto seconds = [=] { return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC; };
  // Reading that clock is a system call.
  constexpr std::uint64_t kNodesPerReading = 1024;
  std::uint64_t next_reading = kNodesPerReading;
  const auto is_late = [&](std::uint64_t nodes) {
    if (nodes < next_reading) return false;
    next_reading = nodes + kNodesPerReading;
    return seconds() >= max_seconds;
  };
  std::optional<double> first_mate;
  Solution solution = solver.solve(problem, is_late, [&](const std::vector<Move>&) {
    if (!first_mate) first_mate = seconds();
  });
  const double total = seconds();
  return {std::move(solution), total, first_mate.value_or(total)};
}

}  // namespace tokin::mate
