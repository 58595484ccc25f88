#include "measure/benchmarks/throughput.h"

#include <future>
#include <random>

#include "engine/rules/movegen.h"
#include "io/stopwatch.h"
#include "measure/benchmarks/median.h"

namespace tokin::measure {
namespace {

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
  for (const Stopwatch all; times.size() < 2 || all.seconds() < seconds;) {
    const Stopwatch stopwatch;
    batch.submit();
    batch.wait();
    times.push_back(stopwatch.seconds());
  }
  times.erase(times.begin());
  return times;
}

}  // namespace

double median_latency(nn::Evaluator& evaluator, double seconds) {
  return median_of(time_passes(*make_full_batch(evaluator, 0), seconds));
}

double positions_per_second(nn::Evaluator& evaluator, double seconds) {
  std::vector<std::unique_ptr<nn::Batch>> batches;
  while (std::ssize(batches) < evaluator.attributes().batches_in_flight)
    batches.push_back(make_full_batch(evaluator, static_cast<unsigned>(batches.size())));
  const Stopwatch stopwatch;
  std::vector<std::future<std::vector<double>>> threads;
  threads.reserve(batches.size());
  for (const auto& batch : batches)
    threads.push_back(std::async(std::launch::async, time_passes, std::ref(*batch), seconds));
  std::size_t passes = 0;
  for (auto& thread : threads) passes += thread.get().size() + 1;
  return static_cast<double>(passes * evaluator.batch_size()) / stopwatch.seconds();
}

}  // namespace tokin::measure
