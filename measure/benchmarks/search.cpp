#include "measure/benchmarks/search.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "io/error.h"
#include "measure/benchmarks/median.h"
#include "measure/benchmarks/throughput.h"

namespace tokin::measure {
namespace {

constexpr int kIntervalMilliseconds = 500;

double ratio_or_zero(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

// The evaluations per millisecond in each interval of a search.
struct IntervalRates {
  std::vector<double> rates;
  player::Progress last;

  void add(const player::Progress& report) {
    const std::int64_t milliseconds = report.milliseconds - last.milliseconds;
    if (milliseconds < kIntervalMilliseconds) return;
    rates.push_back(ratio_or_zero(report.evaluations - last.evaluations, milliseconds));
    last = report;
  }
};

SearchSpeed speed_of(const player::Statistics& statistics, double network_rate) {
  const mcts::Counts& counts = statistics.counts;
  const auto rate = [&](std::int64_t count) { return static_cast<double>(count) / statistics.seconds; };
  return {.playouts_per_second = rate(counts.evaluations + counts.cache_hits + counts.verdicts),
          .evaluations_per_second = rate(counts.evaluations),
          .cache_hits_per_second = rate(counts.cache_hits),
          .collisions_per_second = rate(counts.collisions),
          .batch_fill = ratio_or_zero(counts.evaluations, counts.batch_slots),
          .gpu_use = rate(counts.evaluations) / network_rate,
          .bytes_per_node = ratio_or_zero(statistics.tree_bytes, statistics.tree_nodes)};
}

SearchSpeed median_speed(std::span<const TimedSearch> searches) {
  SearchSpeed median;
  SearchSpeed::each([&](const char* /*name*/, auto member) {
    std::vector<double> values;
    for (const TimedSearch& search : searches) values.push_back(search.speed.*member);
    median.*member = median_of(values);
  });
  return median;
}

}  // namespace

std::optional<Steadiness> steadiness_of(const std::vector<double>& rates) {
  constexpr int kStartIntervals = 5000 / kIntervalMilliseconds;
  if (std::ssize(rates) <= kStartIntervals || median_of(rates) == 0) return std::nullopt;
  const auto mean = [](std::span<const double> some) {
    return std::reduce(some.begin(), some.end()) / static_cast<double>(some.size());
  };
  return Steadiness{mean(rates) / mean(std::span(rates).first(kStartIntervals)),
                    std::ranges::min(rates) / median_of(rates)};
}

SearchReport measure_searches(std::span<const Game> games, int milliseconds, player::Options options,
                              const player::EvaluatorFactory& factory) {
  options.play.pv_interval = kIntervalMilliseconds;
  SearchReport report;
  const auto load_and_time = [&](const nn::Settings& settings, const Notify& notify) {
    auto evaluator = factory(settings, notify);
    report.network_positions_per_second = positions_per_second(*evaluator, std::min(0.3, milliseconds / 1e3));
    return evaluator;
  };
  std::optional<Message> fault;
  const auto on_message = [&](const Message& message) {
    if (!fault) fault = message;
  };
  IntervalRates intervals;
  const auto on_progress = [&](const player::Progress& progress) { intervals.add(progress); };
  player::Player player(load_and_time, {.on_message = on_message, .on_progress = on_progress});
  player.prepare(options);
  report.evaluator = player.resources().evaluator().description();
  report.batch_size = player.resources().thread_config().batch_size;
  report.threads = player.resources().thread_config().batches.size();

  for (const Game& game : games) {
    player.new_game();
    player.clear_cache();
    player.go({.game = game, .milliseconds = milliseconds}, options);
    player.wait();
    const std::size_t number = report.searches.size() + 1;
    if (fault) throw Error(Remedy{fault->remedy}, "position {}: {}", number, fault->text);
    const player::Statistics& statistics = player.statistics();
    if (statistics.seconds == 0) throw Error("position {} needs no search: the game is over", number);
    report.searches.push_back({speed_of(statistics, report.network_positions_per_second),
                               steadiness_of(std::exchange(intervals, {}).rates), statistics.is_solved});
  }
  report.median = median_speed(report.searches);
  return report;
}

}  // namespace tokin::measure
