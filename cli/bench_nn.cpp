#include <spdlog/spdlog.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/backends.h"
#include "cli/commands.h"
#include "cli/throughput.h"
#include "io/error.h"

namespace tokin::cli {
namespace {

// The kernels that have the settings' precision.
std::vector<std::string> kernels_to_compare(const nn::Settings& settings) {
  if (settings.backend == "cpu") return {settings.kernel};
  std::vector<std::string> kernels;
  for (const nn::GpuBackend& backend : nn::gpu_backends()) {
    const bool is_wanted = settings.kernel == "auto" || settings.kernel == backend.name;
    if (is_wanted && backend.support.precisions.contains(settings.precision)) kernels.emplace_back(backend.name);
  }
  return kernels;
}

// 0 if it cannot be measured, as without cuBLAS: the network's own figures are still worth having.
double ceiling_or_zero(const nn::Settings& settings, double seconds) {
  try {
    return nn::matrix_ceiling(settings, seconds);
  } catch (const Error& error) {
    spdlog::info("no ceiling for {}: {}", settings.precision, error.what());
    return 0;
  }
}

}  // namespace

void run_bench_nn(Arguments arguments) {
  nn::Settings settings;
  int milliseconds = 500;
  std::vector<int> sizes;
  CommandLine line(
      "bench nn",
      "Times the network, transfers included: the median latency of one batch alone, and the throughput with\n"
      "several in flight. Without --precision, --kernel and --batch-size it tries every mode and a range of sizes.\n"
      "On a GPU, the ceiling is the speed of large matrix products in the same precision.");
  line.add("time", milliseconds, 1, 600'000, "Milliseconds for each measurement.");
  line.add_options()("batch-sizes", po::value(&sizes)->multitoken()->value_name("N..."), "The batch sizes to try.");
  line.add_settings(settings);
  if (!line.parse(arguments)) return;

  const nn::Model model = nn::read_model(settings);
  const double flops = model.network ? model.network->flops() : 0;
  nn::Settings probe = settings;
  probe.batch_size = 1;
  const nn::Attributes attributes = make_evaluator(model, probe)->attributes();
  if (model.network) settings.backend = attributes.shares_cores ? "cpu" : "cuda";
  const bool on_gpu = settings.backend == "cuda";
  std::vector<std::string_view> precisions(nn::kPrecisions.begin(), nn::kPrecisions.end());
  const std::string chosen = on_gpu ? settings.precision : "fp32";
  if (!on_gpu || line.given("precision")) precisions = {chosen};
  if (settings.batch_size > 0) sizes.push_back(settings.batch_size);
  if (sizes.empty()) sizes = on_gpu ? std::vector{1, 32, 128, 256, 1024} : std::vector{1, 8, 32};
  const int in_flight = attributes.batches_in_flight;

  Json rows = Json::array();
  std::string text = fmt::format(
      "{}, {:.2f} GFLOP a position, {} in flight\n{:>6} {:>11} {:>12} {:>8} {:>8} {:>6}  evaluator\n", model.summary(),
      flops / 1e9, in_flight, "batch", "latency ms", "positions/s", "TFLOP/s", "ceiling", "share");
  const double seconds = milliseconds / 1e3;
  const auto add_row = [&](const nn::Settings& mode, double ceiling) {
    const auto evaluator = make_evaluator(model, mode);
    const double latency = 1e3 * median_latency(*evaluator, seconds);
    const double rate = positions_per_second(*evaluator, seconds);
    const double teraflops = rate * flops / 1e12;
    rows.push_back({{"evaluator", evaluator->description()},
                    {"precision", mode.precision},
                    {"batch_size", mode.batch_size},
                    {"latency_ms", latency},
                    {"positions_per_second", rate},
                    {"tflops", teraflops}});
    std::string comparison;
    if (on_gpu) rows.back()["kernel"] = mode.kernel;
    if (ceiling > 0) {
      rows.back().update({{"ceiling_tflops", ceiling}, {"share_of_ceiling", teraflops / ceiling}});
      comparison = fmt::format("{:>8.0f} {:>5.0f}%", ceiling, 100 * teraflops / ceiling);
    }
    text += fmt::format("{:>6} {:>11.3f} {:>12.0f} {:>8.2f} {:>15}  {}\n", mode.batch_size, latency, rate, teraflops,
                        comparison, evaluator->description());
  };
  for (const std::string_view precision : precisions) {
    nn::Settings mode = settings;
    mode.precision = precision;
    const std::vector<std::string> kernels = kernels_to_compare(mode);
    const double ceiling = on_gpu && !kernels.empty() ? ceiling_or_zero(mode, seconds) : 0;
    for (const std::string& kernel : kernels) {
      mode.kernel = kernel;
      try {
        for (const int size : sizes) {
          mode.batch_size = std::clamp(size, 1, nn::kMaxBatchSize);
          add_row(mode, ceiling);
        }
      } catch (const Error& error) {
        if (!on_gpu || (line.given("kernel") && line.given("precision"))) throw;
        spdlog::warn("leaving out {} in {}: {}", kernel, precision, error.what());
      }
    }
  }
  line.print({{"network", model.summary()}, {"batches_in_flight", in_flight}, {"rows", rows}}, text);
}

}  // namespace tokin::cli
