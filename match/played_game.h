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
  // The same two for the moves that came with a node count, up to the moment of the count.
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

  float points_of_first() const { return points_for(measure::color_of_first(index), result); }
};

}  // namespace tokin::match
