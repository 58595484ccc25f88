#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace tokin::nn::cuda {

// One variant of a kernel, compiled for one architecture. kernels.cmake lists them.
struct KernelImage {
  std::string_view kernel;
  std::string_view variant;
  // 0 for a kernel that takes any width.
  int channels;
  int capability;
  // Rather than machine code.
  bool is_ptx;
  // Of the compiler, as cuda::driver_version() counts.
  int cuda_version;
  std::span<const std::uint64_t> words;
};

// Empty in a build without a CUDA compiler.
std::vector<KernelImage> kernel_images();

// Machine code if there is any for the capability, otherwise PTX; of each, the newest. Throws Error if there is none,
// or if the driver is too old for it.
KernelImage find_image(std::string_view kernel, std::string_view variant, int channels, int capability,
                       bool wants_ptx = false);

}  // namespace tokin::nn::cuda
