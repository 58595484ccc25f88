#pragma once

#include "nn/backend.h"

namespace tokin::nn {

Support cpu_support();

// Computes in fp32, with each batch shared out among threads.
std::unique_ptr<Evaluator> make_cpu_evaluator(const Network& network, const Settings& settings);

}  // namespace tokin::nn
