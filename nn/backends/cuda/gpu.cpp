#include "nn/backends/cuda/gpu.h"

#include <algorithm>
#include <array>

#include "io/error.h"
#include "nn/backends/cuda/driver.h"

namespace tokin::nn::cuda {

Gpu find_gpu(int number) {
  TOKIN_DRIVER(cuInit, 0);
  int count = 0;
  TOKIN_DRIVER(cuDeviceGetCount, &count);
  if (number >= count)
    throw Error(Remedy{"Choose a GPU that nvidia-smi lists and CUDA_VISIBLE_DEVICES does not hide."},
                "there is no GPU {}: this machine has {}, counted from 0", number, count);
  int device = 0;
  TOKIN_DRIVER(cuDeviceGet, &device, number);
  std::array<char, 256> name{};
  TOKIN_DRIVER(cuDeviceGetName, name.data(), static_cast<int>(name.size()) - 1, device);
  const auto attribute = [device](DeviceAttribute which) {
    int value = 0;
    TOKIN_DRIVER(cuDeviceGetAttribute, &value, which, device);
    return value;
  };
  return {.number = number,
          .name = name.data(),
          .capability = 10 * attribute(kComputeCapabilityMajor) + attribute(kComputeCapabilityMinor),
          .multiprocessors = attribute(kMultiprocessorCount),
          .l2_bytes = static_cast<std::size_t>(attribute(kL2CacheSize))};
}

bool Gpu::has_tensor_cores() const {
  // Both kinds of Turing have capability 7.5, but the chips without have at most 24 multiprocessors.
  constexpr int kFewestWithTensorCores = 30;
  return capability > 75 || multiprocessors >= kFewestWithTensorCores;
}

Attributes Gpu::attributes(int batch_size) const {
  // A thread of the search finds about as many leaves as nine multiprocessors evaluate.
  constexpr int kMultiprocessorsPerThread = 9;
  constexpr int kRatePerMultiprocessor = 3500;
  return {.batch_size = batch_size,
          .batches_in_flight = 4,
          .search_threads = std::clamp(multiprocessors / kMultiprocessorsPerThread, 4, 14),
          .rough_rate = kRatePerMultiprocessor * multiprocessors,
          .shares_cores = false,
          .may_be_lost = true};
}

}  // namespace tokin::nn::cuda
