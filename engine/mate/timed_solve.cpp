#include "engine/mate/timed_solve.h"

#include <ctime>
#include <optional>

namespace tokin::mate {

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

std::function<bool(std::uint64_t nodes)> stop_after(double seconds) {
  // Reading the processor's clock is a system call, so it is done seldom.
  constexpr std::uint64_t kNodesPerReading = 1024;
  return [=, start = processor_seconds(), next_reading = kNodesPerReading](std::uint64_t nodes) mutable {
    if (nodes < next_reading) return false;
    next_reading = nodes + kNodesPerReading;
    return processor_seconds() - start >= seconds;
  };
}

TimedSolution solve_within(Solver& solver, const Problem& problem, double max_seconds) {
  const double start = processor_seconds();
  std::optional<double> first_mate;
  Solution solution = solver.solve(problem, stop_after(max_seconds), [&](const std::vector<Move>&) {
    if (!first_mate) first_mate = processor_seconds() - start;
  });
  const double total = processor_seconds() - start;
  return {std::move(solution), total, first_mate.value_or(total)};
}

}  // namespace tokin::mate
