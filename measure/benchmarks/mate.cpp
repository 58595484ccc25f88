#include "measure/benchmarks/mate.h"

#include "engine/mate/short_mate.h"
#include "engine/mate/timed_solve.h"
#include "io/error.h"

namespace tokin::measure {

std::vector<Position> first_positions(const RecordSource& next_record, int count) {
  std::vector<Position> positions;
  for (GameRecord record; std::ssize(positions) < count && next_record(record);) {
    record.replay([&](const Position& position, const RecordedMove&) {
      if (std::ssize(positions) < count) positions.push_back(position);
    });
  }
  if (positions.empty()) throw Error("the games have no moves");
  return positions;
}

std::vector<MateSpeed> measure_short_mates(std::span<const Position> positions, int max_plies) {
  std::vector<MateSpeed> speeds;
  for (int plies = 1; plies <= max_plies; plies += 2) {
    int mates = 0;
    const double start = mate::processor_seconds();
    for (const Position& position : positions) mates += mate::find_short_mate(position, plies).has_value();
    const double seconds = mate::processor_seconds() - start;
    speeds.push_back({plies, 1e9 * seconds / static_cast<double>(positions.size()), mates});
  }
  return speeds;
}

}  // namespace tokin::measure
