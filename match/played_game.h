#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "engine/formats/record.h"
#include "match/settings.h"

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

// One engine's thinking in its opponent's time.
struct Pondering {
  // The replies that it expected, and those of them that were played.
  std::int64_t guesses = 0;
  std::int64_t hits = 0;
  // What it had thought by the hits.
  std::int64_t milliseconds = 0;

  void add(const Pondering& other) {
    guesses += other.guesses;
    hits += other.hits;
    milliseconds += other.milliseconds;
  }
};

// How busy the machine was during a game. All 0 in the games of releases that did not record it.
struct CpuLoad {
  // By side: the most that the engine's options allow, or 0 if they do not say.
  std::array<int, 2> threads{};
  int concurrent_games = 0;
  int cores = 0;

  // Without pondering, only one engine of each game thinks at a time.
  std::int64_t threads_at_once(bool ponder) const {
    const std::int64_t first = std::max(1, threads[0]);
    const std::int64_t second = std::max(1, threads[1]);
    return concurrent_games * (ponder ? first + second : std::max(first, second));
  }
};

struct PlayedGame {
  Pair pair{0, 1};
  // Among the pair's games, from 0. Users see numbers from 1.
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
  std::array<Pondering, 2> pondering;
  CpuLoad load;

  int engine_playing(Color color) const { return pair[side_playing(color, index)]; }
  float points_of_first() const { return points_for(measure::color_of_first(index), result); }
};

}  // namespace tokin::match
