#include "nn/backends/tower/backends.h"

#include <optional>

#include "io/error.h"
#include "nn/backends/cuda/driver.h"
#include "nn/backends/tower/attention/arrangement.h"
#include "nn/backends/tower/attention/layout.h"
#include "nn/backends/tower/evaluator.h"
#include "nn/backends/tower/hopper/arrangement.h"
#include "nn/backends/tower/hopper/layout.h"
#include "nn/backends/tower/mma/arrangement.h"
#include "nn/backends/tower/mma/layout.h"
#include "nn/quantization.h"

namespace tokin::nn::tower {
namespace {

constexpr int kTuringSharedBytes = 64 << 10;

void check_shape(const Network& network) { recognise(network); }

Network in_format(const Network& network, Format format) {
  return format == Format::kFp16 ? network : quantized(network, format);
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
  if (!best)
    throw Error(Remedy{"Take the download, or build again with -DTOKIN_CUDA=ON."},
                "Tokin was built without CUDA code for this GPU");
  // Machine code runs on any driver of its CUDA's major version.
  cuda::require_driver(best->is_ptx ? best->cuda_version : best->cuda_version / 1000 * 1000);
  return *best;
}

std::unique_ptr<Evaluator> make_hopper(const Network& network, const Settings& settings, const cuda::Gpu& gpu) {
  const bool is_fp8 = settings.precision == "fp8-tc";
  const Format format = is_fp8 ? Format::kFp8 : Format::kFp16;
  const PackedNetwork packed = pack(recognise(in_format(network, format)), format);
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
  const Network rounded = in_format(network, variant.format);
  const Tower tower = recognise(rounded);
  PackedNetwork packed = pack(tower, variant.format);
  const int channels = packed.shape.channels();
  const bool has_attention = tower.has_attention();
  const int shared_bytes =
      has_attention ? attention::shared_bytes(channels) : mma::shared_bytes(channels, variant.format);
  if (capability < 80 && shared_bytes > kTuringSharedBytes)
    throw Error("attention with {} channels needs more shared memory than Turing has", channels);
  const Kernel kernel{
      .image = find_image(has_attention ? "attention" : "mma", variant.name, packed.shape, capability, is_forced),
      .threads = mma::kThreads,
      .shared_bytes = shared_bytes,
      .weights = has_attention ? attention::arrange(tower, packed) : mma::arrange(packed),
      .description =
          fmt::format("mma kernel{}, {}", is_forced ? " for " + settings.architecture : "", variant.description)};
  return make_evaluator(packed, kernel, settings, gpu);
}

}  // namespace

GpuBackend hopper_backend() {
  return {.name = "tower",
          .support = {{"fp16-tc", "fp8-tc"}, {Layer::kName, SquareBias::kName, Residual::kName}, check_shape},
          .oldest_gpu = 90,
          .newest_gpu = 90,
          .make = make_hopper};
}

GpuBackend mma_backend() {
  return {.name = "mma",
          .support = {{"fp16", "fp16-tc", "int8-tc"},
                      {Layer::kName, Norm::kName, RmsNorm::kName, SquareBias::kName, Attention::kName, SwiGlu::kName,
                       Residual::kName},
                      check_shape},
          .oldest_gpu = 75,
          .newest_gpu = std::numeric_limits<int>::max(),
          .precision_without_tensor_cores = "fp16",
          .make = make_mma};
}

}  // namespace tokin::nn::tower
