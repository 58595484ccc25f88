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

TimedSolution solve_within(Solver& solver, const Problem& problem, double max_seconds);

}  // namespace tokin::mate
