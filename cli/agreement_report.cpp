#include "cli/agreement_report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace tokin::cli {
namespace {

using Means = measure::Agreement::Means;
using measure::Interval;
using measure::kMeasures;
using measure::kPhases;

enum class Figures { kOwn, kDifferences };

std::optional<Interval> interval_of(const Means& means, std::size_t measure, Figures figures) {
  const double largest = kMeasures[measure].largest;
  return means[measure].interval({figures == Figures::kDifferences ? -largest : 0, largest});
}

std::int64_t positions_of(const Means& means) { return means[0].count(); }
std::int64_t without_result(const Means& means) { return positions_of(means) - means[2].count(); }
std::int64_t without_score(const Means& means) { return positions_of(means) - means[3].count(); }

Json json_of_means(const Means& means, Figures figures) {
  Json object = {{"positions", positions_of(means)}};
  Json intervals = Json::object();
  for (std::size_t measure = 0; measure < kMeasures.size(); ++measure) {
    const std::string name(kMeasures[measure].key);
    const std::optional<double> mean = means[measure].mean();
    const std::optional<Interval> interval = interval_of(means, measure, figures);
    object[name] = mean ? Json(*mean) : Json();
    intervals[name] = interval ? Json{interval->low, interval->high} : Json();
  }
  object["intervals"] = intervals;
  object["without_result"] = without_result(means);
  object["without_score"] = without_score(means);
  return object;
}

Json json_of_agreement(const measure::Agreement& agreement, Figures figures = Figures::kOwn) {
  Json object = json_of_means(agreement.overall, figures);
  for (std::size_t phase = 0; phase < kPhases.size(); ++phase) {
    object["phases"][std::string(kPhases[phase])] = json_of_means(agreement.by_phase[phase], figures);
  }
  return object;
}

// The means, and under them their intervals.
std::string rows_of_means(std::string_view label, const Means& means, Figures figures = Figures::kOwn) {
  std::string row = fmt::format("{:<14}{:>10}", label, positions_of(means));
  std::string intervals(row.size(), ' ');
  for (std::size_t measure = 0; measure < kMeasures.size(); ++measure) {
    const auto text = [&](double number) { return fmt::format("{:.{}f}", number, kMeasures[measure].digits); };
    const std::optional<double> mean = means[measure].mean();
    const std::optional<Interval> interval = interval_of(means, measure, figures);
    row += fmt::format("{:>21}", mean ? text(*mean) : "-");
    intervals += fmt::format("{:>21}", interval ? text(interval->low) + " to " + text(interval->high) : "");
  }
  return row + '\n' + (intervals.find_first_not_of(' ') == std::string::npos ? "" : intervals + '\n');
}

}  // namespace

Json to_json(const AgreementRun& run) {
  Json object = json_of_agreement(run.results[0].measured.agreement);
  object["playouts"] = run.playouts;
  object["skipped"] = run.skipped_games;
  object["seconds"] = run.seconds;
  object["positions_per_second"] =
      static_cast<double>(positions_of(run.results[0].measured.agreement.overall)) / run.seconds;
  for (const AgreementResult& result : run.results) {
    Json entry = {{"model", result.model},
                  {"evaluator", result.evaluator},
                  {"batch_size", result.batch_size},
                  {"seconds", result.measured.seconds}};
    entry.update(json_of_agreement(result.measured.agreement));
    if (&result != run.results.data()) {
      entry["difference"] = json_of_agreement(result.measured.difference, Figures::kDifferences);
      entry["value_distance"] = *result.measured.value_distance.mean();
    }
    object["results"].push_back(entry);
  }
  return object;
}

std::string to_text(const AgreementRun& run) {
  std::string text;
  for (const AgreementResult& result : run.results) {
    text += fmt::format("{} on {}, batches of {}{}: {:.3f} s\n", result.model, result.evaluator, result.batch_size,
                        run.playouts > 0 ? fmt::format(", {} playouts", run.playouts) : "", result.measured.seconds);
    text += fmt::format("{:>24}", "positions");
    for (const measure::Measure& each : kMeasures) text += fmt::format("{:>21}", each.heading);
    text += '\n';
    text += rows_of_means("all", result.measured.agreement.overall);
    for (std::size_t phase = 0; phase < kPhases.size(); ++phase) {
      text += rows_of_means(fmt::format("  {}", kPhases[phase]), result.measured.agreement.by_phase[phase]);
    }
    if (&result != run.results.data()) {
      text += rows_of_means("minus first", result.measured.difference.overall, Figures::kDifferences);
      text +=
          fmt::format("Its value lies {:.5f} from the first's, on average.\n", *result.measured.value_distance.mean());
    }
    text += '\n';
  }
  const Means& all = run.results[0].measured.agreement.overall;
  return text + fmt::format(
                    "Under each figure is its 95% interval.\n"
                    "{} positions have no result and {} no score; {} broken games were skipped.\n"
                    "{:.0f} positions/s, reading included.\n",
                    without_result(all), without_score(all), run.skipped_games,
                    static_cast<double>(positions_of(all)) / run.seconds);
}

}  // namespace tokin::cli
