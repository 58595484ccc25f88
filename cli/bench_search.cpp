#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <thread>

#include "book/openings.h"
#include "cli/backends.h"
#include "cli/commands.h"
#include "cli/shipped_files.h"
#include "cli/throughput.h"
#include "engine/formats/record_reader.h"
#include "engine/formats/sfen.h"
#include "io/error.h"
#include "player/player.h"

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

double ratio(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

// How well a long search keeps up its evaluations/s.
class Steadiness {
 public:
  static constexpr int kIntervalMilliseconds = 500;

  void add(const player::Progress& report) {
    const std::int64_t milliseconds = report.milliseconds - last_.milliseconds;
    if (milliseconds < kIntervalMilliseconds) return;
    rates_.push_back(ratio(report.evaluations - last_.evaluations, milliseconds));
    last_ = report;
  }

  // Empty unless the search outlasted its start.
  Json figures() const {
    constexpr int kStartIntervals = 5000 / kIntervalMilliseconds;
    if (std::ssize(rates_) <= kStartIntervals || median_of(rates_) == 0) return Json::object();
    const auto mean = [](std::span<const double> rates) {
      return std::reduce(rates.begin(), rates.end()) / static_cast<double>(rates.size());
    };
    return {{"share_of_start", mean(rates_) / mean(std::span(rates_).first(kStartIntervals))},
            {"slowest_share_of_median", std::ranges::min(rates_) / median_of(rates_)}};
  }

 private:
  player::Progress last_;
  std::vector<double> rates_;
};

Json bench_row(const player::Statistics& statistics, double network_rate) {
  const mcts::Counts& counts = statistics.counts;
  const auto rate = [&](std::int64_t count) { return static_cast<double>(count) / statistics.seconds; };
  return {{"playouts_per_second", rate(counts.evaluations + counts.cache_hits + counts.verdicts)},
          {"evaluations_per_second", rate(counts.evaluations)},
          {"cache_hits_per_second", rate(counts.cache_hits)},
          {"collisions_per_second", rate(counts.collisions)},
          {"batch_fill", ratio(counts.evaluations, counts.batch_slots)},
          {"gpu_use", rate(counts.evaluations) / network_rate},
          {"bytes_per_node", ratio(statistics.tree_bytes, statistics.tree_nodes)}};
}

Json median_row(const Json& rows) {
  Json medians;
  for (const auto& [key, first] : rows[0].items()) {
    std::vector<double> values;
    for (const Json& row : rows) values.push_back(row[key]);
    medians[key] = median_of(values);
  }
  return medians;
}

std::string bench_row_text(const std::string& label, const Json& row) {
  std::string remark = row.value("solved", false) ? "  solved" : "";
  if (row.contains("share_of_start")) {
    remark +=
        fmt::format("  {:.0f}% of the first 5 s; slowest half second {:.0f}% of the median",
                    100 * row["share_of_start"].get<double>(), 100 * row["slowest_share_of_median"].get<double>());
  }
  return fmt::format("{:>8}{:>12.0f}{:>15.0f}{:>14.0f}{:>14.0f}{:>11.0f}%{:>8.0f}%{:>12.0f}{}\n", label,
                     row["playouts_per_second"].get<double>(), row["evaluations_per_second"].get<double>(),
                     row["cache_hits_per_second"].get<double>(), row["collisions_per_second"].get<double>(),
                     100 * row["batch_fill"].get<double>(), 100 * row["gpu_use"].get<double>(),
                     row["bytes_per_node"].get<double>(), remark);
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
  options.play.pv_interval = Steadiness::kIntervalMilliseconds;
  line.add_inputs(files, /*is_required=*/false);
  line.add("positions", count, 1, 100'000, "How many positions to search.");
  line.add("time", milliseconds, 1, 86'400'000, "Milliseconds for each position.");
  line.add_settings(options.network);
  line.add_settings(options.resources);
  line.add_settings(options.search);
  if (!line.parse(arguments)) return;
  const std::vector<Game> games = read_bench_positions(files, count);

  double network_rate = 0;
  const auto load = [&](const nn::Settings& settings, const Notify&) {
    auto evaluator = load_evaluator(settings);
    network_rate = positions_per_second(*evaluator, std::min(0.3, milliseconds / 1e3));
    return evaluator;
  };
  std::string fault;
  const auto on_message = [&](const Message& message) {
    if (fault.empty()) fault = message.text;
  };
  Steadiness steadiness;
  const auto on_progress = [&](const player::Progress& report) { steadiness.add(report); };
  player::Player player(load, {.on_message = on_message, .on_progress = on_progress});
  player.prepare(options);
  const int batch_size = player.resources().thread_config().batch_size;
  const std::size_t threads = player.resources().thread_config().batches.size();

  Json rows = Json::array();
  std::vector<Json> remarks;
  for (const Game& game : games) {
    player.new_game();
    player.clear_cache();
    player.go({.game = game, .milliseconds = milliseconds}, options);
    player.wait();
    if (!fault.empty()) throw Error("position {}: {}", rows.size() + 1, fault);
    if (player.statistics().seconds == 0) throw Error("position {} needs no search: the game is over", rows.size() + 1);
    rows.push_back(bench_row(player.statistics(), network_rate));
    remarks.push_back(std::exchange(steadiness, {}).figures());
    remarks.back()["solved"] = player.statistics().is_solved;
  }

  const Json medians = median_row(rows);
  std::string text = fmt::format(
      "{}; {} cores, {} threads, batches of up to {}, {} ms a position; the network alone does {:.0f}/s\n"
      "position  playouts/s  evaluations/s  cache hits/s  collisions/s  batch fill  GPU use  bytes/node\n",
      player.resources().evaluator().description(), std::thread::hardware_concurrency(), threads, batch_size,
      milliseconds, network_rate);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    rows[index].update(remarks[index]);
    rows[index]["sfen"] = to_sfen(games[index].position());
    text += bench_row_text(std::to_string(index + 1), rows[index]);
  }
  line.print({{"evaluator", player.resources().evaluator().description()},
              {"threads", threads},
              {"batch_size", batch_size},
              {"time_ms", milliseconds},
              {"network_positions_per_second", network_rate},
              {"median", medians},
              {"rows", rows}},
             text + bench_row_text("median", medians));
}

}  // namespace tokin::cli
