#include "nn/backends/cudnn/backend.h"

namespace tokin::nn::cudnn {

GpuBackend backend() {
  return {.name = "cudnn",
          .support = {.precisions = {"fp32", "fp32-tc", "fp16", "fp16-tc"},
                      .operations = {Layer::kName, Norm::kName, RmsNorm::kName, SquareBias::kName,
                                     SqueezeExcitation::kName, Attention::kName, SwiGlu::kName, Residual::kName}},
          .oldest_gpu = 75,
          .newest_gpu = std::numeric_limits<int>::max(),
          .precision_without_tensor_cores = "fp32",
          .make = make_evaluator};
}

}  // namespace tokin::nn::cudnn
