#pragma once

#include <boost/config.hpp>

#include "nn/backend.h"

namespace tokin::nn::cudnn {

// All that the optional library exports. This header needs none of CUDA's.
struct Library {
  std::string (*version)();
  decltype(GpuBackend::make) make_evaluator;
  double (*measure_ceiling)(const std::string& precision, int device, double seconds);
};

}  // namespace tokin::nn::cudnn

extern "C" BOOST_SYMBOL_EXPORT const tokin::nn::cudnn::Library* tokin_cudnn_library();
