#pragma once

#include "nn/backend.h"

namespace tokin::nn {

Support cpu_support();

// Each batch is shared out among threads that all batches have in common.
std::unique_ptr<Evaluator> make_cpu_evaluator(const Network& network, const Settings& settings);

}  // namespace tokin::nn
