#include "nn/backends/cudnn/backend.h"

#include "io/error.h"
#include "io/program.h"
#include "io/shared_library.h"
#include "nn/backends/cudnn/library.h"

namespace tokin::nn::cudnn {
namespace {

const Library& library() {
#ifdef _WIN32
  const std::filesystem::path file = shipped_file("tokin_cuda.dll");
#else
  const std::filesystem::path file = shipped_file("libtokin_cuda.so");
#endif
  if (!std::filesystem::exists(file))
    throw Error(Remedy{"Install CUDA and cuDNN 9, and build again."}, "Tokin was built without cuDNN");
  try {
    return *SharedLibrary(file).function<decltype(tokin_cudnn_library)>("tokin_cudnn_library")();
  } catch (const Error& error) {
    throw Error(Remedy{"Add the folder of cuDNN 9 and cuBLAS to LD_LIBRARY_PATH."},
                "cuDNN or cuBLAS cannot be loaded: {}", error.what());
  }
}

}  // namespace

GpuBackend backend() {
  return {.name = "cudnn",
          .support = {.precisions = {"fp32", "fp32-tc", "fp16", "fp16-tc"},
                      .operations = {Layer::kName, Norm::kName, RmsNorm::kName, SquareBias::kName,
                                     SqueezeExcitation::kName, Attention::kName, SwiGlu::kName, Residual::kName}},
          .oldest_gpu = 75,
          .newest_gpu = std::numeric_limits<int>::max(),
          .precision_without_tensor_cores = "fp32",
          .make = [](const Network& network, const Settings& settings, const cuda::Gpu& gpu) {
            return library().make_evaluator(network, settings, gpu);
          }};
}

std::string version() { return library().version(); }

double matrix_ceiling(const std::string& precision, int gpu_number, double seconds) {
  return library().measure_ceiling(precision, gpu_number, seconds);
}

}  // namespace tokin::nn::cudnn
