#pragma once

#include <span>
#include <thread>
#include <vector>

#include "engine/rules/movegen.h"
#include "nn/evaluator.h"

namespace tokin::test {

struct Outputs {
  float value;
  std::vector<float> logits;
  int best_label;

  bool operator==(const Outputs&) const = default;
};

// In batches of `size`.
inline std::vector<Outputs> evaluate_all(nn::Batch& batch, std::span<const Position> positions, std::size_t size) {
  std::vector<Outputs> outputs;
  for (std::size_t first = 0; first < positions.size(); first += size) {
    const auto part = positions.subspan(first, std::min(size, positions.size() - first));
    batch.clear();
    for (const Position& position : part) batch.add(position, legal_moves(position));
    batch.submit();
    batch.wait();
    for (int index = 0; index < std::ssize(part); ++index) {
      const nn::Evaluation result = batch.result(index);
      outputs.push_back({result.value, {result.logits.begin(), result.logits.end()}, result.best_label});
    }
  }
  return outputs;
}

// Whether a batch that is only asked, and not waited for, comes to say that it is ready.
inline bool becomes_ready(nn::Batch& batch) {
  batch.add(Position(), legal_moves(Position()));
  batch.submit();
  for (int tries = 0; tries < 10'000 && !batch.is_ready(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  const bool is_ready = batch.is_ready();
  batch.wait();
  return is_ready;
}

}  // namespace tokin::test
