#include <optional>

#include "io/error.h"
#include "nn/backends/cuda/driver.h"
#include "nn/backends/cuda/kernel_images.h"

namespace tokin::nn::cuda {

KernelImage find_image(std::string_view kernel, std::string_view variant, int channels, int capability,
                       bool wants_ptx) {
  const auto rank = [](const KernelImage& image) { return std::pair(!image.is_ptx, image.capability); };
  std::optional<KernelImage> best;
  for (const KernelImage& image : kernel_images()) {
    const bool is_variant = image.kernel == kernel && image.variant == variant && image.channels == channels;
    const bool runs =
        image.capability <= capability && (image.is_ptx || (!wants_ptx && image.capability / 10 == capability / 10));
    if (is_variant && runs && (!best || rank(image) > rank(*best))) best = image;
  }
  if (!best)
    throw Error(Remedy{"Take the download, or build again with -DTOKIN_CUDA=ON."},
                "Tokin was built without CUDA code for this GPU");
  // Machine code runs on any driver of its CUDA's major version.
  require_driver(best->is_ptx ? best->cuda_version : best->cuda_version / 1000 * 1000);
  return *best;
}

}  // namespace tokin::nn::cuda
