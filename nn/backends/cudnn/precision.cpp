#include "nn/backends/cudnn/precision.h"

#include "nn/backends/cudnn/runtime.h"

namespace tokin::nn::cudnn {

cublasComputeType_t compute_type_for(Precision precision) {
  if (!precision.tensor_cores) return CUBLAS_COMPUTE_32F_PEDANTIC;
  if (precision.half) return CUBLAS_COMPUTE_32F;
  int device = 0;
  int major = 0;
  TOKIN_CHECK(cudaGetDevice(&device));
  TOKIN_CHECK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
  return major >= 8 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F_FAST_16F;  // Turing has no TF32.
}

}  // namespace tokin::nn::cudnn
