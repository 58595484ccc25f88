#pragma once

#include <functional>
#include <vector>

#include "nn/evaluator.h"

namespace tokin::nn {

// Runs the network on many positions, with enough threads to keep it busy. The evaluator must outlive it.
class BulkEvaluator {
 public:
  using PositionAt = std::function<const Position&(std::size_t index)>;
  // The logits are those of the legal `moves`.
  using Take = std::function<void(std::size_t index, std::span<const Move> moves, const Evaluation& evaluation)>;

  // 0 threads chooses by the hardware.
  BulkEvaluator(Evaluator& evaluator, int threads);

  // Calls both functions for each index from `first` up to `end`, on any thread.
  void evaluate(std::size_t first, std::size_t end, const PositionAt& position_at, const Take& take);

 private:
  std::size_t batch_size_;
  std::vector<std::unique_ptr<Batch>> batches_;
};

}  // namespace tokin::nn
