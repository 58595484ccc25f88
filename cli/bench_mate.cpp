#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/record_input.h"
#include "engine/mate/short_mate.h"
#include "measure/benchmarks/mate.h"

namespace tokin::cli {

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
  const std::vector<Position> positions =
      measure::first_positions([&](GameRecord& record) { return input.next(record); }, count);
  Json rows = Json::array();
  std::string text = fmt::format("{} positions\n{:>5} {:>10} {:>8}\n", positions.size(), "plies", "ns a call", "mates");
  for (const auto& [plies, nanoseconds, mates] : measure::measure_short_mates(positions, max_plies)) {
    rows.push_back({{"plies", plies}, {"nanoseconds", nanoseconds}, {"mates", mates}});
    text += fmt::format("{:>5} {:>10.0f} {:>8}\n", plies, nanoseconds, mates);
  }
  line.print({{"positions", positions.size()}, {"rows", rows}}, text);
}

}  // namespace tokin::cli
