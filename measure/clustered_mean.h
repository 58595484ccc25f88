#pragma once

#include <cstdint>
#include <optional>

#include "measure/wilson.h"

namespace tokin::measure {

// The mean of a bounded value over positions. Its interval allows for the positions of one game being alike.
class ClusteredMean {
 public:
  // The positions of a game come one after another.
  void add(std::uint64_t game, double value);

  std::int64_t count() const { return count_; }
  std::optional<double> mean() const;
  // The 95% interval, for values that cannot lie outside `range`. It needs two games.
  std::optional<Interval> interval(Interval range) const;

 private:
  void close_game();
  double variance_of_mean() const;

  std::int64_t count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
  // The game that is being added.
  std::uint64_t game_ = 0;
  double game_count_ = 0;
  double game_sum_ = 0;
  // Over the closed games: their number, and the totals of sum * sum, sum * count and count * count.
  double games_ = 0;
  double sum_sum_ = 0;
  double sum_count_ = 0;
  double count_count_ = 0;
};

}  // namespace tokin::measure
