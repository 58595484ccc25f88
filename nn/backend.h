#pragma once

#include <limits>
#include <set>
#include <string_view>
#include <vector>

#include "nn/backends/cuda/gpu.h"
#include "nn/network.h"
#include "nn/settings.h"

namespace tokin::nn {

// What a back end runs. It is given nothing that it has not named here.
struct Support {
  std::set<std::string_view> precisions;
  // By their kName.
  std::set<std::string_view> operations;
  // For a kernel, which runs those operations only in certain shapes. Throws Error, with the reason, for another.
  void (*check_shape)(const Network& network) = nullptr;

  // What is asked for and not supported; empty if there is nothing.
  std::string refusal(const Network& network, std::string_view precision) const;
};

// The GPU's compute capability, or the lower one that the settings force.
int capability_in_use(const cuda::Gpu& gpu, const Settings& settings);

struct GpuBackend {
  // One of kKernels.
  std::string_view name;
  Support support;
  // Compute capabilities.
  int oldest_gpu;
  int newest_gpu;
  // Its fastest on a card without Tensor Cores.
  std::string_view precision_without_tensor_cores;
  // Throws Error for any failure.
  std::unique_ptr<Evaluator> (*make)(const Network& network, const Settings& settings, const cuda::Gpu& gpu);
};

}  // namespace tokin::nn
