#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace tokin::nn::tower {

// One variant of a kernel, compiled for one architecture. kernels.cmake lists them.
struct KernelImage {
  std::string_view kernel;
  std::string_view variant;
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

}  // namespace tokin::nn::tower
