#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "engine/formats/record.h"
#include "measure/statistics.h"

namespace tokin::match {

// What one engine spent on its moves.
struct Effort {
  std::int64_t moves = 0;
  std::int64_t milliseconds = 0;
  // Only the moves for which the engine reported its nodes, each timed up to that report. They give its speed.
  std::int64_t counted_moves = 0;
  std::int64_t counted_milliseconds = 0;
  std::int64_t nodes = 0;
  // Milliseconds past the clock.
  std::int64_t longest_overrun = 0;

  void add(const Effort& other) {
    moves += other.moves;
    milliseconds += other.milliseconds;
    counted_moves += other.counted_moves;
    counted_milliseconds += other.counted_milliseconds;
    nodes += other.nodes;
    longest_overrun = std::max(longest_overrun, other.longest_overrun);
  }
};

// How busy the machine was during a game. All 0 in the games of releases that did not record it.
struct CpuLoad {
  // By side: the most that the engine's options allow, or 0 if they do not say.
  std::array<int, 2> threads{};
  int concurrent_games = 0;
  int cores = 0;

  // Only one engine of each game thinks at a time.
  std::int64_t threads_at_once() const {
    return std::int64_t{concurrent_games} * std::max({1, threads[0], threads[1]});
  }
};

struct PlayedGame {
  // From 0. Users see numbers from 1.
  int index = 0;
  // As in USI's "position".
  std::string opening;
  GameRecord record;
  Result result = Result::kDraw;
  // One word for scripts, such as "time_up", and a phrase for people.
  std::string ending;
  std::string reason;
  // By colour.
  std::array<Effort, 2> efforts;
  CpuLoad load;

  float points_of_first() const { return points_for(measure::color_of_first(index), result); }
};

}  // namespace tokin::match
