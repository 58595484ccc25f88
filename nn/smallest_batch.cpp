#include "nn/smallest_batch.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <limits>

#include "engine/rules/movegen.h"
#include "io/stopwatch.h"

namespace tokin::nn {

int smallest_batch(const BatchTimer& seconds, int batch_size, int least) {
  constexpr int kSeveral = 8;
  // Launches that run one after another take twice as long.
  constexpr double kMostSlowdown = 1.7;
  // A network that uses this up is so slow that a few threads keep it busy with large batches.
  constexpr double kMostSeconds = 0.05;
  double spent = 0;
  int size = batch_size;
  for (; size / 2 >= least && spent < kMostSeconds; size /= 2) {
    const int positions = kSeveral * (size / 2);
    const int large_batches = (positions + batch_size - 1) / batch_size;
    const double in_large = seconds(large_batches, positions / large_batches);
    const double in_small = seconds(kSeveral, size / 2);
    spdlog::debug("{} positions take {:.2f} ms in batches of {}, and {:.2f} ms in {} large ones", positions,
                  1e3 * in_small, size / 2, 1e3 * in_large, large_batches);
    if (in_small > kMostSlowdown * in_large) break;
    spent += in_large + in_small;
  }
  return size;
}

int measure_smallest_batch(Evaluator& evaluator, int least) {
  const Position position;
  const MoveList moves = legal_moves(position);
  std::vector<std::unique_ptr<Batch>> batches;
  const auto seconds = [&](int count, int size) {
    constexpr int kTrials = 3;
    while (std::ssize(batches) < count) batches.push_back(evaluator.make_batch());
    const auto used = std::span(batches).first(count);
    for (const auto& batch : used) {
      for (batch->clear(); batch->load() < size;) batch->add(position, moves);
    }
    double shortest = std::numeric_limits<double>::infinity();
    for (int trial = 0; trial < kTrials; ++trial) {
      const Stopwatch stopwatch;
      for (const auto& batch : used) batch->submit();
      for (const auto& batch : used) batch->wait();
      shortest = std::min(shortest, stopwatch.seconds());
    }
    return shortest;
  };
  return smallest_batch(seconds, evaluator.batch_size(), least);
}

}  // namespace tokin::nn
