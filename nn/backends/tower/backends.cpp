#include "nn/backends/tower/backends.h"

#include <optional>

#include "io/error.h"
#include "nn/backends/cuda/driver.h"
#include "nn/backends/tower/evaluator.h"
#include "nn/backends/tower/hopper/arrangement.h"
#include "nn/backends/tower/hopper/layout.h"
#include "nn/backends/tower/mma/arrangement.h"
#include "nn/backends/tower/mma/layout.h"

namespace tokin::nn::tower {
namespace {

Support tower_support(std::set<std::string_view> precisions) {
  return {.precisions = std::move(precisions),
          .most_channels = kMostSlices * kSliceChannels,
          .most_value_channels = kMostValueChannels};
}

// Machine code if there is any for the capability, otherwise PTX; of each, the newest.
KernelImage find_image(std::string_view kernel, std::string_view variant, const Shape& shape, int capability,
                       bool wants_ptx) {
  const auto rank = [](const KernelImage& image) { return std::pair(!image.is_ptx, image.capability); };
  std::optional<KernelImage> best;
  for (const KernelImage& image : kernel_images()) {
    const bool is_variant = image.kernel == kernel && image.variant == variant && image.channels == shape.channels();
    const bool runs =
        image.capability <= capability && (image.is_ptx || (!wants_ptx && image.capability / 10 == capability / 10));
    if (is_variant && runs && (!best || rank(image) > rank(*best))) best = image;
  }
  if (!best) throw Error("Tokin was built without CUDA code for this GPU");
  // Machine code runs on any driver of its CUDA's major version.
  const int needed = best->is_ptx ? best->cuda_version : best->cuda_version / 1000 * 1000;
  if (const int version = cuda::driver_version(); version < needed) {
    throw Error("the driver is too old: it runs CUDA {}, and this build needs {}", cuda::version_text(version),
                cuda::version_text(needed));
  }
  return *best;
}

std::unique_ptr<Evaluator> make_hopper(const Network& network, const Settings& settings, const cuda::Gpu& gpu) {
  const bool is_fp8 = settings.precision == "fp8-tc";
  const PackedNetwork packed = pack(network, is_fp8 ? Format::kFp8 : Format::kFp16);
  const Kernel kernel{.image = find_image("hopper", is_fp8 ? "Fp8" : "Fp16", packed.shape, gpu.capability, false),
                      .threads = hopper::block_threads(packed.shape.slices),
                      .shared_bytes = hopper::kSharedBytes,
                      .weights = hopper::arrange(packed),
                      .description = "tower kernel, " + settings.precision};
  return make_evaluator(packed, kernel, settings, gpu);
}

struct MmaVariant {
  std::string_view name;
  Format format;
  std::string_view description;
};

MmaVariant mma_variant(const Settings& settings, int capability) {
  if (settings.precision == "int8-tc") return {"Int8", Format::kInt8, "int8-tc"};
  if (settings.precision == "fp16") return {"CudaCores", Format::kFp16, "fp16"};
  // Only the data centres' chips add in FP32 at full speed.
  const bool has_fast_fp32_sums = capability == 80 || capability == 90 || capability / 10 == 10;
  if (settings.sums == "fp32" || (settings.sums == "auto" && has_fast_fp32_sums))
    return {"Fp32Sums", Format::kFp16, "fp16-tc, fp32 sums"};
  return {"Fp16Sums", Format::kFp16, "fp16-tc, fp16 sums"};
}

std::unique_ptr<Evaluator> make_mma(const Network& network, const Settings& settings, const cuda::Gpu& gpu) {
  const bool is_forced = settings.architecture != "auto";
  const int capability = capability_in_use(gpu, settings);
  const MmaVariant variant = mma_variant(settings, capability);
  const PackedNetwork packed = pack(network, variant.format);
  const Kernel kernel{.image = find_image("mma", variant.name, packed.shape, capability, is_forced),
                      .threads = mma::kThreads,
                      .shared_bytes = mma::shared_bytes(packed.shape.channels(), variant.format),
                      .weights = mma::arrange(packed),
                      .description = fmt::format("mma kernel{}, {}", is_forced ? " for " + settings.architecture : "",
                                                 variant.description)};
  return make_evaluator(packed, kernel, settings, gpu);
}

}  // namespace

GpuBackend hopper_backend() {
  return {.name = "tower",
          .support = tower_support({"fp16-tc", "fp8-tc"}),
          .oldest_gpu = 90,
          .newest_gpu = 90,
          .make = make_hopper};
}

GpuBackend mma_backend() {
  return {.name = "mma",
          .support = tower_support({"fp16", "fp16-tc", "int8-tc"}),
          .oldest_gpu = 75,
          .newest_gpu = std::numeric_limits<int>::max(),
          .precision_without_tensor_cores = "fp16",
          .make = make_mma};
}

}  // namespace tokin::nn::tower
