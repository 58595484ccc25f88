#include "nn/backends/tower/kernel_images.h"

namespace tokin::nn::tower {

std::vector<KernelImage> kernel_images() {
  std::vector<KernelImage> images;
#include "kernel_images.inc"
  return images;
}

}  // namespace tokin::nn::tower
