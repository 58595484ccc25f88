#pragma once

#include "nn/backends/cuda/gpu.h"
#include "nn/backends/cuda/kernel_images.h"
#include "nn/backends/tower/packing.h"
#include "nn/settings.h"

namespace tokin::nn::tower {

// All in which the kernels differ, as the host sees them.
struct Kernel {
  struct Code {
    cuda::KernelImage image;
    // For people.
    std::string description;
  };

  // The first is used. A second has wider sums, and takes over for good after an overflow.
  std::vector<Code> code;
  int threads;
  int shared_bytes;
  // The layers' weights, in its order.
  Bytes weights;
};

std::unique_ptr<Evaluator> make_evaluator(const PackedNetwork& packed, const Kernel& kernel, const Settings& settings,
                                          const cuda::Gpu& gpu);

}  // namespace tokin::nn::tower
