#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <span>
#include <thread>
#include <vector>

#include "engine/rules/movegen.h"
#include "nn/encoding.h"
#include "nn/evaluator.h"

namespace tokin::test {

struct Outputs {
  float value;
  std::vector<float> logits;
  int best_label;

  bool operator==(const Outputs&) const = default;
};

// Of values, and relative, of logits.
struct Tolerance {
  double value;
  double logits;
};

inline void expect_close(const std::vector<Outputs>& actual, const std::vector<Outputs>& expected,
                         Tolerance tolerance) {
  double squared_error = 0;
  double squared_size = 0;
  for (std::size_t index = 0; index < expected.size(); ++index) {
    EXPECT_NEAR(actual[index].value, expected[index].value, tolerance.value);
    for (std::size_t move = 0; move < expected[index].logits.size(); ++move) {
      squared_error += std::pow(actual[index].logits[move] - expected[index].logits[move], 2);
      squared_size += std::pow(expected[index].logits[move], 2);
    }
  }
  EXPECT_LT(std::sqrt(squared_error / squared_size), tolerance.logits);
}

inline nn::Request request_of(const Position& position) {
  nn::Request request{};
  nn::encode_position(position, request.features);
  for (const Move move : legal_moves(position))
    request.labels[request.move_count++] = static_cast<std::uint16_t>(nn::move_label(position.mover(), move));
  return request;
}

inline Outputs outputs_of(const nn::Request& request, const nn::Response& response) {
  return {response.value, {response.logits, response.logits + request.move_count}, response.best_label};
}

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
