#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "book/openings.h"
#include "cli/backends.h"
#include "cli/commands.h"
#include "cli/shipped_files.h"
#include "engine/formats/record_reader.h"
#include "engine/formats/sfen.h"
#include "io/cores.h"
#include "io/error.h"
#include "measure/benchmarks/search.h"

namespace tokin::cli {
namespace {

// The ends of an opening list's lines, or the positions of records.
std::vector<Game> read_bench_positions(const std::vector<std::string>& files, std::size_t count) {
  std::vector<Game> games;
  if (files.empty()) games = book::read_openings(openings_file());
  for (const std::string& file : files) {
    if (extension_of(file) == "sfen") {
      std::ranges::copy(book::read_openings(file, kMaxGamePlies), std::back_inserter(games));
      continue;
    }
    RecordReader reader(
        {file}, record_format_named("auto"), [](const std::string& cause) { throw Error("{}", cause); },
        [](const std::string& warning) { spdlog::warn("{}", warning); });
    for (GameRecord record; games.size() < count && reader.next(record);) {
      record.replay([&](const Position& position, const RecordedMove&) { games.emplace_back(position); });
    }
  }
  if (games.empty()) throw Error("the input has no position");
  games.resize(std::min(count, games.size()));
  return games;
}

Json json_of_speed(const measure::SearchSpeed& speed) {
  Json object;
  measure::SearchSpeed::each([&](const char* name, auto member) { object[name] = speed.*member; });
  return object;
}

std::string row_of_speed(const std::string& label, const measure::SearchSpeed& speed) {
  return fmt::format("{:>8}{:>12.0f}{:>15.0f}{:>14.0f}{:>14.0f}{:>11.0f}%{:>8.0f}%{:>12.0f}", label,
                     speed.playouts_per_second, speed.evaluations_per_second, speed.cache_hits_per_second,
                     speed.collisions_per_second, 100 * speed.batch_fill, 100 * speed.gpu_use, speed.bytes_per_node);
}

}  // namespace

void run_bench_search(Arguments arguments) {
  CommandLine line(
      "bench search [FILE...]",
      "Times the engine's search, from an empty tree and cache, on the first positions of records or of a\n"
      ".sfen list; by default, of the opening list that comes with Tokin. GPU use is the search's\n"
      "evaluations/s as a share of what the network does on full batches with no search.");
  std::vector<std::string> files;
  int count = 12;
  int milliseconds = 1000;
  player::Options options;
  line.add_inputs(files, /*is_required=*/false);
  line.add("positions", count, 1, 100'000, "How many positions to search.");
  line.add("time", milliseconds, 1, 86'400'000, "Milliseconds for each position.");
  line.add_settings(options.network);
  line.add_settings(options.resources);
  line.add_settings(options.search);
  if (!line.parse(arguments)) return;
  const std::vector<Game> games = read_bench_positions(files, count);

  const measure::SearchReport report =
      measure::measure_searches(games, milliseconds, options,
                                [](const nn::Settings& settings, const Notify&) { return load_evaluator(settings); });
  Json rows = Json::array();
  std::string text = fmt::format(
      "{}; {} cores, {} threads, batches of up to {}, {} ms a position; the network alone does {:.0f}/s\n"
      "position  playouts/s  evaluations/s  cache hits/s  collisions/s  batch fill  GPU use  bytes/node\n",
      report.evaluator, usable_cores(), report.threads, report.batch_size, milliseconds,
      report.network_positions_per_second);
  for (std::size_t index = 0; index < games.size(); ++index) {
    const auto& [speed, steadiness, is_solved] = report.searches[index];
    Json& row = rows.emplace_back(json_of_speed(speed));
    text += row_of_speed(std::to_string(index + 1), speed) + (is_solved ? "  solved" : "");
    if (steadiness) {
      row["share_of_start"] = steadiness->share_of_start;
      row["slowest_share_of_median"] = steadiness->slowest_share_of_median;
      text += fmt::format("  {:.0f}% of the first 5 s; slowest half second {:.0f}% of the median",
                          100 * steadiness->share_of_start, 100 * steadiness->slowest_share_of_median);
    }
    row["solved"] = is_solved;
    row["sfen"] = to_sfen(games[index].position());
    text += '\n';
  }
  line.print({{"evaluator", report.evaluator},
              {"threads", report.threads},
              {"batch_size", report.batch_size},
              {"time_ms", milliseconds},
              {"network_positions_per_second", report.network_positions_per_second},
              {"median", json_of_speed(report.median)},
              {"rows", rows}},
             text + row_of_speed("median", report.median) + '\n');
}

}  // namespace tokin::cli
