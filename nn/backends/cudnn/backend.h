#pragma once

#include "nn/backend.h"

// The program's side of the optional library that runs on cuDNN and cuBLAS. It is loaded on demand, so that the program
// starts at once, and also without them. What needs it throws Error if it cannot be loaded.
namespace tokin::nn::cudnn {

GpuBackend backend();

std::string version();

// The TFLOP/s of large matrix products on a GPU, which no network can be expected to pass.
double matrix_ceiling(const std::string& precision, int gpu_number, double seconds);

}  // namespace tokin::nn::cudnn
