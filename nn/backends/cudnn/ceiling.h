#pragma once

#include <string>

namespace tokin::nn::cudnn {

// The TFLOP/s of cuBLAS on large square matrices of random numbers, in one of kPrecisions, kept up for about `seconds`.
double measure_ceiling(const std::string& precision_name, int device, double seconds);

}  // namespace tokin::nn::cudnn
