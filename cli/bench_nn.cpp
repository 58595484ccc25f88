#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <nlohmann/json.hpp>
#include <random>

#include "cli/backends.h"
#include "cli/commands.h"
#include "engine/rules/movegen.h"
#include "nn/onnx_import.h"

namespace tokin::cli {
namespace {

using BenchClock = std::chrono::steady_clock;

double seconds_since(BenchClock::time_point start) {
  return std::chrono::duration<double>(BenchClock::now() - start).count();
}

// From seeded random games, so that planes and move counts vary as they do in play.
std::unique_ptr<nn::Batch> make_full_batch(nn::Evaluator& evaluator, unsigned seed) {
  constexpr int kPlies = 160;
  std::mt19937 random(seed);
  auto batch = evaluator.make_batch();
  for (Position position; batch->load() < evaluator.batch_size();) {
    const MoveList moves = legal_moves(position);
    if (moves.empty() || position.move_number() > kPlies) {
      position = Position();
      continue;
    }
    batch->add(position, moves);
    position.play(moves[static_cast<int>(random() % moves.size())]);
  }
  return batch;
}

// The time of each pass, after one to warm up.
std::vector<double> time_passes(nn::Batch& batch, double seconds) {
  std::vector<double> times;
  for (const auto begin = BenchClock::now(); times.size() < 2 || seconds_since(begin) < seconds;) {
    const auto start = BenchClock::now();
    batch.submit();
    batch.wait();
    times.push_back(seconds_since(start));
  }
  times.erase(times.begin());
  return times;
}

double median_latency(nn::Evaluator& evaluator, double seconds) {
  std::vector<double> times = time_passes(*make_full_batch(evaluator, 0), seconds);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

double positions_per_second(nn::Evaluator& evaluator, int in_flight, double seconds) {
  std::vector<std::unique_ptr<nn::Batch>> batches;
  while (std::ssize(batches) < in_flight)
    batches.push_back(make_full_batch(evaluator, static_cast<unsigned>(batches.size())));
  const auto start = BenchClock::now();
  std::vector<std::future<std::vector<double>>> threads;
  threads.reserve(batches.size());
  for (const auto& batch : batches)
    threads.push_back(std::async(std::launch::async, time_passes, std::ref(*batch), seconds));
  std::size_t passes = 0;
  for (auto& thread : threads) passes += thread.get().size() + 1;
  return static_cast<double>(passes * evaluator.batch_size()) / seconds_since(start);
}

}  // namespace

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
  const int in_flight = std::max(1, 4 * gpus);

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
      const double rate = positions_per_second(*evaluator, in_flight, milliseconds / 1e3);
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
