#pragma once

#include "nn/backends/cuda/gpu.h"
#include "nn/backends/tower/kernel_images.h"
#include "nn/backends/tower/packing.h"
#include "nn/settings.h"

namespace tokin::nn::tower {

// All in which the kernels differ, as the host sees them.
struct Kernel {
  KernelImage image;
  int threads;
  int shared_bytes;
  // The layers' weights, in its order.
  Bytes weights;
  // For people.
  std::string description;
};

std::unique_ptr<Evaluator> make_evaluator(const PackedNetwork& packed, const Kernel& kernel, const Settings& settings,
                                          const cuda::Gpu& gpu);

}  // namespace tokin::nn::tower
