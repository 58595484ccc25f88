#include "nn/backends/tower/backends.h"

#include "io/error.h"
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

void check_shape(const Network& network) { recognise(network); }

Network in_format(const Network& network, Format format) {
  return format == Format::kFp16 ? network : quantized(network, format);
}

std::unique_ptr<Evaluator> make_hopper(const Network& network, const Settings& settings, const cuda::Gpu& gpu) {
  const bool is_fp8 = settings.precision == "fp8-tc";
  const Format format = is_fp8 ? Format::kFp8 : Format::kFp16;
  const PackedNetwork packed = pack(recognise(in_format(network, format)), format);
  const auto image = cuda::find_image("hopper", is_fp8 ? "Fp8" : "Fp16", packed.shape.channels, gpu.capability);
  const Kernel kernel{.code = {{image, "tower kernel, " + settings.precision}},
                      .threads = hopper::block_threads(packed.shape.slices()),
                      .shared_bytes = hopper::kSharedBytes,
                      .weights = hopper::arrange(packed)};
  return make_evaluator(packed, kernel, settings, gpu);
}

struct MmaVariant {
  std::string_view name;
  Format format;
  std::string_view description;
};

constexpr MmaVariant kFp16Sums = {"Fp16Sums", Format::kFp16, "fp16-tc, fp16 sums"};
constexpr MmaVariant kFp32Sums = {"Fp32Sums", Format::kFp16, "fp16-tc, fp32 sums"};

MmaVariant mma_variant(const Settings& settings, int capability) {
  if (settings.precision == "int8-tc") return {"Int8", Format::kInt8, "int8-tc"};
  if (settings.precision == "fp16") return {"CudaCores", Format::kFp16, "fp16"};
  // Only the data centres' chips add in FP32 at full speed.
  const bool has_fast_fp32_sums = capability == 80 || capability == 90 || capability / 10 == 10;
  return settings.sums == "fp32" || (settings.sums == "auto" && has_fast_fp32_sums) ? kFp32Sums : kFp16Sums;
}

std::unique_ptr<Evaluator> make_mma(const Network& network, const Settings& settings, const cuda::Gpu& gpu) {
  const bool is_forced = settings.architecture != "auto";
  const int capability = capability_in_use(gpu, settings);
  const MmaVariant variant = mma_variant(settings, capability);
  const Network rounded = in_format(network, variant.format);
  const Tower tower = recognise(rounded);
  PackedNetwork packed = pack(tower, variant.format);
  const int channels = packed.shape.channels;
  const bool has_attention = tower.has_attention();
  const int shared_bytes =
      has_attention ? attention::shared_bytes(channels) : mma::shared_bytes(channels, variant.format);
  if (capability < 80 && shared_bytes > mma::kTuringSharedBytes)
    throw Error("attention with {} channels needs more shared memory than Turing has", channels);
  const auto image_of = [&](const MmaVariant& wanted) {
    return cuda::find_image(has_attention ? "attention" : "mma", wanted.name, channels, capability, is_forced);
  };
  const auto describe = [&](const MmaVariant& wanted) {
    return fmt::format("mma kernel{}, {}", is_forced ? " for " + settings.architecture : "", wanted.description);
  };
  Kernel kernel{.code = {{image_of(variant), describe(variant)}},
                .threads = mma::kThreads,
                .shared_bytes = shared_bytes,
                .weights = has_attention ? attention::arrange(tower, packed) : mma::arrange(packed)};
  if (variant.name == kFp16Sums.name && settings.sums == "auto")
    kernel.code.push_back({image_of(kFp32Sums), describe(kFp32Sums)});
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
