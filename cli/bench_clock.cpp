#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "book/openings.h"
#include "cli/backends.h"
#include "cli/commands.h"
#include "cli/shipped_files.h"
#include "measure/benchmarks/clock.h"

namespace tokin::cli {

void run_bench_clock(Arguments arguments) {
  CommandLine line(
      "bench clock",
      "Checks that a large tree does not cost the clock. The engine thinks long at the start of each game,\n"
      "and then plays both sides at a short byoyomi. A move is starved if it was searched without playouts.");
  measure::ClockTrial trial;
  player::Options options;
  line.add("moves", trial.moves, 1, 10'000'000, "How many moves to time.");
  line.add("first-time", trial.first_time, 1, 86'400'000,
           "Milliseconds for each game's first move, which is not timed.");
  line.add("byoyomi", trial.byoyomi, 1, 86'400'000, "Milliseconds for the other moves.");
  line.add_settings(options.network);
  line.add_settings(options.resources);
  line.add_settings(options.time);
  if (!line.parse(arguments)) return;

  const measure::ClockReport report =
      measure::measure_clock(trial, book::read_openings(openings_file()), options,
                             [](const nn::Settings& settings, const Notify&) { return load_evaluator(settings); });
  line.print({{"evaluator", report.evaluator},
              {"games", report.games},
              {"moves", trial.moves},
              {"late", report.late},
              {"starved", report.starved},
              {"slowest_ms", report.slowest_milliseconds}},
             fmt::format("{}\n{} moves of {} games at {} ms: {} late, {} starved; the slowest took {:.1f} ms\n",
                         report.evaluator, trial.moves, report.games, trial.byoyomi, report.late, report.starved,
                         report.slowest_milliseconds));
}

}  // namespace tokin::cli
