#pragma once

#include "nn/backends/tower/arguments.h"
#include "nn/backends/tower/mma/layout.h"

namespace tokin::test {

// Runs the source of an mma kernel on the CPU, a thread block after another: that for attention with 192 channels, or
// that for ResNets with 224, or with 192 and FP16 sums.
void emulate_kernel(nn::tower::mma::Arithmetic arithmetic, const nn::tower::Weights& weights,
                    const nn::tower::Pass& pass);

}  // namespace tokin::test
