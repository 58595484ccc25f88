#pragma once

#include <limits>
#include <memory>
#include <span>
#include <string>

#include "engine/rules/position.h"

namespace tokin::nn {

// Valid until the batch is cleared. Every number is finite.
struct Evaluation {
  // The mover's winning chance.
  float value;
  // In the order of the moves that were added.
  std::span<const float> logits;
  // The first of the labels with the largest logit, legal or not.
  int best_label;
};

// Used over and over: add, submit, wait, read, clear. One thread uses it at a time, and it must not outlive its
// evaluator. A position's result does not depend on what else is in the batch.
class Batch {
 public:
  virtual ~Batch() = default;

  // A hint that the position may be added soon.
  virtual void expect(const Position& /*position*/) const {}
  // Encodes the position on the calling thread and returns the index of its result. `moves` is legal_moves(position).
  virtual int add(const Position& position, std::span<const Move> moves) = 0;
  // How many of the added positions the network must compute. No position may be added at Evaluator::batch_size().
  virtual int load() const = 0;
  // Returns at once. After an Error from this or from wait() the batch can only be cleared or destroyed.
  virtual void submit() = 0;
  // After submit(): whether wait() would return at once. A back end that cannot tell says no.
  virtual bool is_ready() const { return false; }
  virtual void wait() = 0;
  // A result that add() found without raising load() may be read at once.
  virtual Evaluation result(int index) const = 0;
  virtual void clear() = 0;
};

// What suits an evaluator. Callers size their work by these, and never ask what hardware it runs on.
struct Attributes {
  int batch_size = 1;
  // Several batches of this many positions are computed about as fast as one that holds them all.
  int smallest_batch = batch_size;
  // A batch cannot be cancelled, so more positions than this under way would make a move late.
  int most_under_way = std::numeric_limits<int>::max();
  // How many keep it busy when they cost nothing to fill, and when each is filled by a thread of a search.
  int batches_in_flight = 1;
  int search_threads = 1;
  // Successive batches belong to successive devices.
  int devices = 1;
  // Positions a second with a network of the usual size, to within a factor of ten.
  int rough_rate = 300;
  // Whether other work on the host takes its time from the network.
  bool shares_cores = true;
  // Whether a fault can leave it unusable for the rest of the process.
  bool may_be_lost = false;
};

// Thread-safe, and any number of its batches may be in flight.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  virtual std::unique_ptr<Batch> make_batch() = 0;
  virtual Attributes attributes() const = 0;
  int batch_size() const { return attributes().batch_size; }
  // Hardware and precision, for people. It changes if an overflow makes the evaluator raise its precision.
  virtual std::string description() const = 0;
};

}  // namespace tokin::nn
