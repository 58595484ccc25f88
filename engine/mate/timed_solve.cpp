#include "engine/mate/timed_solve.h"

#include <ctime>
#include <optional>

namespace tokin::mate {
namespace {

double seconds_since(std::clock_t start) { return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC; }

}  // namespace

std::function<bool(std::uint64_t nodes)> stop_after(double seconds) {
  // Reading the processor's clock is a system call, so it is done seldom.
  constexpr std::uint64_t kNodesPerReading = 1024;
  return [=, start = std::clock(), next_reading = kNodesPerReading](std::uint64_t nodes) mutable {
    if (nodes < next_reading) return false;
    next_reading = nodes + kNodesPerReading;
    return seconds_since(start) >= seconds;
  };
}

TimedSolution solve_within(Solver& solver, const Problem& problem, double max_seconds) {
  const std::clock_t start = std::clock();
  std::optional<double> first_mate;
  Solution solution = solver.solve(problem, stop_after(max_seconds), [&](const std::vector<Move>&) {
    if (!first_mate) first_mate = seconds_since(start);
  });
  const double total = seconds_since(start);
  return {std::move(solution), total, first_mate.value_or(total)};
}

}  // namespace tokin::mate
