#pragma once

#include <span>
#include <string>

#include "player/player.h"

// Checks that a large tree does not make the engine late.
namespace tokin::measure {

struct ClockTrial {
  int moves = 1000;
  // In milliseconds. Each game's first move builds the large tree, and is not timed.
  int first_time = 8000;
  int byoyomi = 100;
};

struct ClockReport {
  std::string evaluator;
  int games = 0;
  int late = 0;
  // Moves that were searched without playouts.
  int starved = 0;
  double slowest_milliseconds = 0;
};

// The engine plays both sides of games from the openings.
ClockReport measure_clock(const ClockTrial& trial, std::span<const Game> openings, const player::Options& options,
                          const player::EvaluatorFactory& factory);

}  // namespace tokin::measure
