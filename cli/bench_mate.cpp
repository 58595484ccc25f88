#include <fmt/format.h>

#include <ctime>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/record_input.h"
#include "engine/mate/short_mate.h"
#include "io/error.h"

namespace tokin::cli {
namespace {

std::vector<Position> first_positions(RecordInput& input, int count) {
  std::vector<Position> positions;
  for (GameRecord record; std::ssize(positions) < count && input.next(record);) {
    record.replay([&](const Position& position, const RecordedMove&) {
      if (std::ssize(positions) < count) positions.push_back(position);
    });
  }
  if (positions.empty()) throw Error("the games have no moves");
  return positions;
}

}  // namespace

void run_bench_mate(Arguments arguments) {
  int count = 100'000;
  int max_plies = 5;
  CommandLine line("bench mate INPUT...",
                   "Times the short mate search on the positions of game records, in processor time on one thread.");
  line.add("positions", count, 1, 10'000'000, "How many positions to take, from the start.");
  line.add("max-plies", max_plies, 1, mate::kMaxShortMatePlies, "The deepest search to time.");
  RecordInput input(line);
  if (!line.parse(arguments)) return;

  input.open("Reading");
  const std::vector<Position> positions = first_positions(input, count);
  Json rows = Json::array();
  std::string text = fmt::format("{} positions\n{:>5} {:>10} {:>8}\n", positions.size(), "plies", "ns a call", "mates");
  for (int plies = 1; plies <= max_plies; plies += 2) {
    int mates = 0;
    const std::clock_t start = std::clock();
    for (const Position& position : positions) mates += mate::find_short_mate(position, plies).has_value();
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    const double nanoseconds = 1e9 * seconds / static_cast<double>(positions.size());
    rows.push_back({{"plies", plies}, {"nanoseconds", nanoseconds}, {"mates", mates}});
    text += fmt::format("{:>5} {:>10.0f} {:>8}\n", plies, nanoseconds, mates);
  }
  line.print({{"positions", positions.size()}, {"rows", rows}}, text);
}

}  // namespace tokin::cli
