#include "measure/benchmarks/network.h"

#include <algorithm>

#include "io/error.h"
#include "measure/benchmarks/throughput.h"
#include "nn/quantization.h"

namespace tokin::measure {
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
double ceiling_or_zero(const nn::Settings& settings, double seconds, const Notify& notify) {
  try {
    return nn::matrix_ceiling(settings, seconds);
  } catch (const Error& error) {
    notify({Level::kInfo, fmt::format("no ceiling for {}: {}", settings.precision, error.what())});
    return 0;
  }
}

}  // namespace

NetworkReport measure_network(const nn::Model& model, NetworkTrial trial, const Notify& notify) {
  const auto load = [&](const nn::Settings& settings) {
    auto evaluator = nn::make_evaluator(model, settings, notify);
    notify({Level::kInfo, nn::announcement(model, *evaluator)});
    return evaluator;
  };
  nn::Settings mode = trial.settings;
  mode.batch_size = 1;
  const nn::Attributes attributes = load(mode)->attributes();
  if (model.network) mode.backend = attributes.shares_cores ? "cpu" : "cuda";
  const bool on_gpu = mode.backend == "cuda";
  NetworkReport report{model.network ? model.network->flops() : 0, attributes.batches_in_flight, on_gpu};

  const std::string on_cpu = model.network ? nn::cpu_precision_for(*model.network, mode) : "fp32";
  std::vector<std::string> precisions = {on_gpu ? mode.precision : on_cpu};
  if (on_gpu && trial.tries_every_precision) precisions.assign(nn::kPrecisions.begin(), nn::kPrecisions.end());
  std::vector<int>& sizes = trial.batch_sizes;
  if (trial.settings.batch_size > 0) sizes.push_back(trial.settings.batch_size);
  if (sizes.empty()) sizes = on_gpu ? std::vector{1, 32, 128, 256, 1024} : std::vector{1, 8, 32};

  for (const std::string& precision : precisions) {
    mode.precision = precision;
    mode.kernel = trial.settings.kernel;
    const std::vector<std::string> kernels = kernels_to_compare(mode);
    const double ceiling = on_gpu && !kernels.empty() ? ceiling_or_zero(mode, trial.seconds, notify) : 0;
    for (const std::string& kernel : kernels) {
      mode.kernel = kernel;
      try {
        for (const int size : sizes) {
          mode.batch_size = std::clamp(size, 1, nn::kMaxBatchSize);
          const auto evaluator = load(mode);
          const double latency = 1e3 * median_latency(*evaluator, trial.seconds);
          const double rate = positions_per_second(*evaluator, trial.seconds);
          report.speeds.push_back({mode, evaluator->description(), latency, rate, rate * report.flops / 1e12, ceiling});
        }
      } catch (const Error& error) {
        if (!on_gpu || !trial.skips_failures) throw;
        notify({Level::kWarning, fmt::format("leaving out {} in {}: {}", kernel, precision, error.what())});
      }
    }
  }
  return report;
}

}  // namespace tokin::measure
