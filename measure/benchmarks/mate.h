#pragma once

#include <span>
#include <vector>

#include "measure/record_source.h"

namespace tokin::measure {

struct MateSpeed {
  int plies;
  // Of processor time, for one position.
  double nanoseconds;
  int mates;
};

// Throws Error if the records have none.
std::vector<Position> first_positions(const RecordSource& next_record, int count);

// Times the short mate search at each odd depth up to `max_plies`.
std::vector<MateSpeed> measure_short_mates(std::span<const Position> positions, int max_plies);

}  // namespace tokin::measure
