#pragma once

#include "nn/backend.h"

// The back end that interprets any network with cuDNN and cuBLAS. They are loaded on demand, so that the program starts
// at once, and also without them. What needs them throws Error, naming the file, if they cannot be loaded.
namespace tokin::nn::cudnn {

GpuBackend backend();

std::unique_ptr<Evaluator> make_evaluator(const Network& network, const Settings& settings, const cuda::Gpu& gpu);

std::string version();

// The TFLOP/s of large matrix products on a GPU, which no network can be expected to pass.
double matrix_ceiling(const std::string& precision_name, const cuda::Gpu& gpu, double seconds);

}  // namespace tokin::nn::cudnn
