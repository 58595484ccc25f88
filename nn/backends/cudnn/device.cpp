#include "nn/backends/cudnn/device.h"

#include <Eigen/Core>
#include <vector>

#include "nn/backends/cuda/kernel_images.h"

namespace tokin::nn::cudnn {
namespace {

cublasComputeType_t compute_type_for(Precision precision, const cuda::Gpu& gpu) {
  if (!precision.tensor_cores) return CUBLAS_COMPUTE_32F_PEDANTIC;
  if (precision.half) return CUBLAS_COMPUTE_32F;
  return gpu.capability >= 80 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F_FAST_16F;  // Turing has no TF32.
}

}  // namespace

Device::Device(const cuda::Gpu& gpu, Precision precision)
    : precision_(precision), compute_type_(compute_type_for(precision, gpu)), context_(gpu.number) {
  cuda::require_driver(libraries().cuda_version);
  const cuda::KernelImage image = cuda::find_image("cudnn", precision.half ? "Half" : "Float", 0, gpu.capability);
  module_ = context_.module(image.words.data());
}

cuda::Resource Device::upload(std::span<const float> values) const {
  if (!precision_.half) return context_.upload(std::as_bytes(values));
  const std::vector<Eigen::half> halves(values.begin(), values.end());
  return context_.upload(std::as_bytes(std::span(halves)));
}

Device::Grid Device::grid_of(int /*boards*/, const ChannelStep& step) const {
  const std::size_t packs = precision_.bytes() * step.squares * step.channels / kPackBytes;
  return {static_cast<int>((packs + kStepThreads - 1) / kStepThreads)};
}

// Passes are replayed from graphs, so the search for the function is made only while they are recorded.
void Device::launch_kernel(const char* name, const Grid& grid, void* stream, void* step) const {
  void* function = nullptr;
  TOKIN_DRIVER(cuModuleGetFunction, &function, module_.get(), name);
  TOKIN_DRIVER(cuLaunchKernel, function, grid.blocks, grid.rows, 1, grid.threads, 1, 1,
               static_cast<unsigned>(grid.shared_bytes), stream, &step, nullptr);
}

}  // namespace tokin::nn::cudnn
