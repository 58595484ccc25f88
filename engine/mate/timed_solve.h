#pragma once

#include "engine/mate/dfpn.h"

namespace tokin::mate {

// Times are processor time, so that a busy machine gives the same answers.
struct TimedSolution {
  Solution solution;
  double seconds = 0;
  // Until the first mate was found; if there was none, all of the time.
  double answer_seconds = 0;
};

// Since the program began.
double processor_seconds();

// A test for a search to stop once this much processor time has passed from now.
std::function<bool(std::uint64_t nodes)> stop_after(double seconds);

TimedSolution solve_within(Solver& solver, const Problem& problem, double max_seconds);

}  // namespace tokin::mate
