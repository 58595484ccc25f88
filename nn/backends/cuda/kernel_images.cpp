#include "nn/backends/cuda/kernel_images.h"

namespace tokin::nn::cuda {

std::vector<KernelImage> kernel_images() {
  std::vector<KernelImage> images;
#include "kernel_images.inc"
  return images;
}

}  // namespace tokin::nn::cuda
