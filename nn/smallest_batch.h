#pragma once

#include <functional>

#include "nn/evaluator.h"

// Finds Attributes::smallest_batch by trial. It depends on whether launches run side by side, which no property of a
// card tells: Windows without hardware scheduling runs them one after another.
namespace tokin::nn {

// The seconds from submitting `count` batches of `size` positions together until all have returned.
using BatchTimer = std::function<double(int count, int size)>;

// Halves the batch size, down to `least`, as long as little speed is lost. It takes a fraction of a second.
int smallest_batch(const BatchTimer& seconds, int batch_size, int least);
int measure_smallest_batch(Evaluator& evaluator, int least);

}  // namespace tokin::nn
