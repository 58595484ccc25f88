#pragma once

#include "nn/backend.h"

// Tokin's own kernels, which run the whole network in one launch and need only the driver.
namespace tokin::nn::tower {

GpuBackend hopper_backend();
GpuBackend mma_backend();

}  // namespace tokin::nn::tower
