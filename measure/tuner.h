#pragma once

#include <string>

#include "measure/duel.h"
#include "measure/response_surface.h"

namespace tokin::measure {

// A search setting to vary. Values are spread evenly on a logarithmic scale, unless the range starts at 0.
struct TuningRange {
  std::string name;
  int low;
  int high;

  // Reads NAME=LOW..HIGH. Throws Error.
  static TuningRange parse(std::string_view text);
  int value_at(double coordinate) const;
  double coordinate_of(int value) const;
};

struct Tuning {
  mcts::Settings settings{.batch_growth = 0};
  std::vector<TuningRange> ranges;
  std::vector<Game> openings;
  DuelRules rules{.games = 2000};
  int playouts = 400;
  int seed = 1;

  mcts::Settings settings_at(const Point& point) const;
  // Where `settings` lie; it may be outside the ranges.
  Point baseline() const;
};

// Each pair of games has one opening and two players with random settings. `keep_going` hears the games so far;
// if it ends them early, the finished ones are returned.
std::vector<Trial> play_trials(mcts::SearchPool& pool, const Tuning& tuning,
                               const std::function<bool(int)>& keep_going);

struct TunedSetting {
  std::string name;
  int best;
  // Values across the range, each with its Elo against the best while the other settings stay at theirs.
  std::vector<std::pair<int, ResponseSurface::Gain>> alternatives;
};

struct TuningResult {
  std::vector<TunedSetting> settings;
  // Of the best settings over the present ones.
  ResponseSurface::Gain gain;
};

// Needs at least one trial.
TuningResult fit_trials(const Tuning& tuning, std::span<const Trial> trials);

}  // namespace tokin::measure
