#pragma once

#include "nn/evaluator.h"
#include "nn/network.h"
#include "nn/settings.h"

namespace tokin::nn {

// Computes in fp32, with each batch shared out among threads.
std::unique_ptr<Evaluator> make_cpu_evaluator(const Network& network, const Settings& settings);

}  // namespace tokin::nn
