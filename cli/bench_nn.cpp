#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/backends.h"
#include "cli/commands.h"
#include "cli/throughput.h"
#include "nn/onnx_import.h"

namespace tokin::cli {
void run_bench_nn(Arguments arguments) {
  nn::Settings settings;
  int milliseconds = 500;
  std::vector<int> sizes;
  CommandLine line(
      "bench nn",
      "Times the network, transfers included: the median latency of one batch alone, and the throughput with\n"
      "several in flight. Without --precision and --batch-size it tries every mode and a range of sizes.");
  line.add("time", milliseconds, 1, 600'000, "Milliseconds for each measurement.");
  line.add_options()("batch-sizes", po::value(&sizes)->multitoken()->value_name("N..."), "The batch sizes to try.");
  line.add_settings(settings);
  if (!line.parse(arguments)) return;

  const nn::Network network = nn::import_onnx(model_file(settings));
  nn::Settings probe = settings;
  probe.batch_size = 1;
  const int gpus = make_evaluator(network, probe)->gpu_count();
  settings.backend = gpus > 0 ? "cuda" : "cpu";
  std::vector<std::string_view> precisions(nn::kPrecisions.begin(), nn::kPrecisions.end());
  const std::string chosen = gpus > 0 ? settings.precision : "fp32";
  if (gpus == 0 || line.given("precision")) precisions = {chosen};
  if (settings.batch_size > 0) sizes.push_back(settings.batch_size);
  if (sizes.empty()) sizes = gpus > 0 ? std::vector{1, 32, 128, 256, 1024} : std::vector{1, 8, 32};
  const int in_flight = batches_in_flight(gpus);

  Json rows = Json::array();
  std::string text =
      fmt::format("{}, {:.2f} GFLOP a position, {} in flight\n{:>6} {:>11} {:>12} {:>8}  evaluator\n",
                  network.summary(), network.flops() / 1e9, in_flight, "batch", "latency ms", "positions/s", "TFLOP/s");
  for (const std::string_view precision : precisions) {
    for (const int size : sizes) {
      settings.precision = precision;
      settings.batch_size = std::clamp(size, 1, nn::kMaxBatchSize);
      const auto evaluator = make_evaluator(network, settings);
      const double latency = 1e3 * median_latency(*evaluator, milliseconds / 1e3);
      const double rate = positions_per_second(*evaluator, milliseconds / 1e3);
      const double teraflops = rate * network.flops() / 1e12;
      rows.push_back({{"evaluator", evaluator->description()},
                      {"precision", precision},
                      {"batch_size", settings.batch_size},
                      {"latency_ms", latency},
                      {"positions_per_second", rate},
                      {"tflops", teraflops}});
      text += fmt::format("{:>6} {:>11.3f} {:>12.0f} {:>8.2f}  {}\n", settings.batch_size, latency, rate, teraflops,
                          evaluator->description());
    }
  }
  line.print({{"network", network.summary()}, {"batches_in_flight", in_flight}, {"rows", rows}}, text);
}

}  // namespace tokin::cli
