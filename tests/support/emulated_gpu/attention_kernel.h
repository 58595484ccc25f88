#pragma once

#include "nn/backends/tower/arguments.h"
#include "nn/backends/tower/mma/layout.h"

namespace tokin::test {

// Runs the source of the attention kernel for 192 channels on the CPU, a thread block after another.
void emulate_attention_kernel(nn::tower::mma::Arithmetic arithmetic, const nn::tower::Weights& weights,
                              const nn::tower::Pass& pass);

}  // namespace tokin::test
