#include "nn/bulk_evaluator.h"

#include <atomic>
#include <future>

#include "engine/rules/movegen.h"

namespace tokin::nn {
namespace {

// One more than keep the network busy, since a batch waits while it is filled and read.
int default_threads(const Attributes& attributes) {
  return attributes.batches_in_flight + (attributes.shares_cores ? 0 : attributes.devices);
}

}  // namespace

BulkEvaluator::BulkEvaluator(Evaluator& evaluator, int threads)
    : batch_size_(evaluator.batch_size()), batches_(threads > 0 ? threads : default_threads(evaluator.attributes())) {
  for (auto& batch : batches_) batch = evaluator.make_batch();
}

void BulkEvaluator::evaluate(std::size_t first, std::size_t end, const PositionAt& position_at, const Take& take) {
  std::atomic<std::size_t> next = first;
  const auto work = [&](Batch& batch) {
    std::vector<MoveList> moves(batch_size_);
    for (std::size_t start = 0; (start = next.fetch_add(batch_size_)) < end;) {
      const auto size = static_cast<int>(std::min(batch_size_, end - start));
      batch.clear();
      for (int index = 0; index < size; ++index) {
        const Position& position = position_at(start + index);
        moves[index] = legal_moves(position);
        batch.add(position, moves[index]);
      }
      batch.submit();
      batch.wait();
      for (int index = 0; index < size; ++index) take(start + index, moves[index], batch.result(index));
    }
  };
  std::vector<std::future<void>> threads;
  threads.reserve(batches_.size());
  for (const auto& batch : batches_) threads.push_back(std::async(std::launch::async, work, std::ref(*batch)));
  for (auto& thread : threads) thread.get();
}

}  // namespace tokin::nn
