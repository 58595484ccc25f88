#pragma once

#include <cublas_v2.h>

#include <cstddef>
#include <string_view>

namespace tokin::nn::cudnn {

// Sums are kept in 32 bits in every mode.
struct Precision {
  bool half;
  bool tensor_cores;

  static Precision named(std::string_view name) { return {name.starts_with("fp16"), name.ends_with("-tc")}; }
  std::size_t bytes() const { return half ? 2 : 4; }
};

// For the current device.
cublasComputeType_t compute_type_for(Precision precision);

}  // namespace tokin::nn::cudnn
