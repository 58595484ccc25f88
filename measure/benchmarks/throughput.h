#pragma once

#include "nn/evaluator.h"

// An evaluator's speed on full batches, transfers included.
namespace tokin::measure {

// In seconds, of one batch alone.
double median_latency(nn::Evaluator& evaluator, double seconds);

double positions_per_second(nn::Evaluator& evaluator, double seconds);

}  // namespace tokin::measure
