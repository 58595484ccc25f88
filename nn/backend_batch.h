#pragma once

#include "nn/evaluator.h"
#include "nn/request.h"

namespace tokin::nn {

// What the batches of all back ends share: a back end only turns Requests into Responses.
class BackendBatch : public Batch {
 public:
  int add(const Position& position, std::span<const Move> moves) final;
  int load() const final { return size_; }
  void submit() final;
  bool is_ready() const final { return size_ == 0 || is_finished(); }
  void wait() final;
  Evaluation result(int index) const final;
  void clear() final { size_ = 0; }

 protected:
  // The back end's memory, with one element for each position that fits.
  void use_memory(std::span<Request> requests, std::span<Response> responses);

  // Whether finish() should spin rather than sleep. That answers sooner, which is worth a core only if the wait will be
  // short, as it is when the last one was. It does not change between start() and the end of finish().
  bool should_spin() const { return last_wait_was_short_; }

 private:
  // For the first `size` requests, at least one.
  virtual void start(int size) = 0;
  virtual bool is_finished() const { return false; }
  virtual void finish() = 0;
  // After a result that is not finite: whether another start() will compute with more bits.
  virtual bool raise_precision() { return false; }

  bool is_finite() const;

  std::span<Request> requests_;
  std::span<Response> responses_;
  int size_ = 0;
  bool last_wait_was_short_ = false;
};

}  // namespace tokin::nn
