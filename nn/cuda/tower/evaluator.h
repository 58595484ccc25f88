#pragma once

#include <cuda_runtime_api.h>

#include "nn/evaluator.h"
#include "nn/network.h"
#include "nn/settings.h"

namespace tokin::nn::cuda::tower {

// Rather than cuDNN. Throws Error with the cause if the settings leave nothing that can run the network.
bool is_chosen(const Network& network, const Settings& settings, const cudaDeviceProp& properties);

// `device` must be the current one.
std::unique_ptr<Evaluator> make_evaluator(const Network& network, const Settings& settings, int device,
                                          const cudaDeviceProp& properties);

}  // namespace tokin::nn::cuda::tower
