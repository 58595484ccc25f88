#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/log.h"
#include "measure/benchmarks/network.h"

namespace tokin::cli {

void run_bench_nn(Arguments arguments) {
  measure::NetworkTrial trial;
  int milliseconds = 500;
  CommandLine line(
      "bench nn",
      "Times the network, transfers included: the median latency of one batch alone, and the throughput with\n"
      "several in flight. Without --precision, --kernel and --batch-size it tries every mode and a range of sizes.\n"
      "On a GPU, the ceiling is the speed of large matrix products in the same precision.");
  line.add("time", milliseconds, 1, 600'000, "Milliseconds for each measurement.");
  line.add_options()("batch-sizes", po::value(&trial.batch_sizes)->multitoken()->value_name("N..."),
                     "The batch sizes to try.");
  line.add_settings(trial.settings);
  if (!line.parse(arguments)) return;
  trial.seconds = milliseconds / 1e3;
  trial.tries_every_precision = !line.given("precision");
  trial.skips_failures = !line.given("kernel") || !line.given("precision");

  const nn::Model model = nn::read_model(trial.settings);
  const measure::NetworkReport report = measure::measure_network(model, trial, log_message);
  Json rows = Json::array();
  std::string text =
      fmt::format("{}, {:.2f} GFLOP a position, {} in flight\n{:>6} {:>11} {:>12} {:>8} {:>8} {:>6}  evaluator\n",
                  model.summary(), report.flops / 1e9, report.batches_in_flight, "batch", "latency ms", "positions/s",
                  "TFLOP/s", "ceiling", "share");
  for (const auto& [mode, evaluator, latency, rate, teraflops, ceiling] : report.speeds) {
    rows.push_back({{"evaluator", evaluator},
                    {"precision", mode.precision},
                    {"batch_size", mode.batch_size},
                    {"latency_ms", latency},
                    {"positions_per_second", rate},
                    {"tflops", teraflops}});
    std::string comparison;
    if (report.is_on_gpu) rows.back()["kernel"] = mode.kernel;
    if (ceiling > 0) {
      rows.back().update({{"ceiling_tflops", ceiling}, {"share_of_ceiling", teraflops / ceiling}});
      comparison = fmt::format("{:>8.0f} {:>5.0f}%", ceiling, 100 * teraflops / ceiling);
    }
    text += fmt::format("{:>6} {:>11.3f} {:>12.0f} {:>8.2f} {:>15}  {}\n", mode.batch_size, latency, rate, teraflops,
                        comparison, evaluator);
  }
  line.print({{"network", model.summary()}, {"batches_in_flight", report.batches_in_flight}, {"rows", rows}}, text);
}

}  // namespace tokin::cli
