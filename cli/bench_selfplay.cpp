#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "book/openings.h"
#include "cli/commands.h"
#include "cli/pool_options.h"
#include "cli/shipped_files.h"
#include "io/cores.h"
#include "mcts/short_search.h"
#include "measure/benchmarks/selfplay.h"

namespace tokin::cli {

void run_bench_selfplay(Arguments arguments) {
  CommandLine line(
      "bench selfplay",
      "Times self-play from the opening list that comes with Tokin, storing nothing. Only the second half\n"
      "of the time counts, as the games start together. Without --playouts and --gumbel it tries PUCT at\n"
      "100 playouts and Gumbel at 32.");
  int milliseconds = 30'000;
  selfplay::Settings settings;
  line.add("time", milliseconds, 200, 86'400'000, "Milliseconds for each kind of search.");
  line.add_settings(settings);
  PoolOptions options(line, mcts::kShortSearch);
  if (!line.parse(arguments)) return;

  std::vector<selfplay::Settings> kinds = {settings};
  if (!line.given("playouts") && !line.given("gumbel")) {
    selfplay::Settings& gumbel = kinds.emplace_back(settings);
    gumbel.gumbel = true;
    gumbel.playouts = 32;
  }
  const std::vector<Game> openings = book::read_openings(openings_file());
  mcts::SearchPool& pool = options.open();
  Json rows = Json::array();
  std::string text =
      fmt::format("{}; {} cores, {} games at once\nsearch  playouts  positions/s  evaluations/s  games\n",
                  options.evaluator().description(), usable_cores(), pool.capacity());
  for (const selfplay::Settings& kind : kinds) {
    const auto [position_rate, evaluation_rate, games] =
        measure::measure_selfplay(pool, kind, options.search(), openings, milliseconds / 1e3);
    const char* const name = kind.gumbel ? "Gumbel" : "PUCT";
    rows.push_back({{"search", name},
                    {"playouts", kind.playouts},
                    {"positions_per_second", position_rate},
                    {"evaluations_per_second", evaluation_rate},
                    {"games", games}});
    text +=
        fmt::format("{:<8}{:>8}{:>13.0f}{:>15.0f}{:>7}\n", name, kind.playouts, position_rate, evaluation_rate, games);
  }
  line.print({{"evaluator", options.evaluator().description()}, {"games_at_once", pool.capacity()}, {"rows", rows}},
             text);
}

}  // namespace tokin::cli
