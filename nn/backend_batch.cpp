#include "nn/backend_batch.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

#include "io/error.h"
#include "nn/encoding.h"

namespace tokin::nn {

void BackendBatch::use_memory(std::span<Request> requests, std::span<Response> responses) {
  requests_ = requests;
  responses_ = responses;
}

int BackendBatch::add(const Position& position, std::span<const Move> moves) {
  assert(size_ < std::ssize(requests_));
  Request& request = requests_[size_];
  encode_position(position, request.features);
  request.move_count = static_cast<std::uint16_t>(moves.size());
  for (std::size_t index = 0; index < moves.size(); ++index) {
    request.labels[index] = static_cast<std::uint16_t>(move_label(position.mover(), moves[index]));
  }
  // So that wait() notices any part of a response that was never written.
  constexpr float kPoison = std::numeric_limits<float>::quiet_NaN();
  responses_[size_].value = kPoison;
  std::fill_n(responses_[size_].logits, moves.size(), kPoison);
  return size_++;
}

void BackendBatch::submit() {
  if (size_ > 0) start(size_);
}

void BackendBatch::wait() {
  if (size_ == 0) return;
  constexpr std::chrono::microseconds kShortWait(450);
  const auto began = std::chrono::steady_clock::now();
  finish();
  last_wait_was_short_ = std::chrono::steady_clock::now() - began < kShortWait;
  while (!is_finite()) {
    if (!raise_precision()) {
      throw Error(Remedy{"If it overflows 16 bits, choose the precision fp32-tc, which needs cuDNN."},
                  "the network's output is not finite");
    }
    start(size_);
    finish();
  }
}

bool BackendBatch::is_finite() const {
  int faults = 0;
  for (int index = 0; index < size_; ++index) {
    const Evaluation evaluation = result(index);
    faults += static_cast<int>(!std::isfinite(evaluation.value));
    for (const float logit : evaluation.logits) faults += static_cast<int>(!std::isfinite(logit));
  }
  return faults == 0;
}

Evaluation BackendBatch::result(int index) const {
  const Response& response = responses_[index];
  return {response.value, {response.logits, requests_[index].move_count}, response.best_label};
}

}  // namespace tokin::nn
