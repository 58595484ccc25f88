#pragma once

#include <cstddef>
#include <string>

#include "nn/evaluator.h"

namespace tokin::nn::cuda {

struct Gpu {
  // Counted from 0, as the user does.
  int number = 0;
  std::string name;
  // Compute capability, such as 86 for 8.6.
  int capability = 0;
  int multiprocessors = 0;
  std::size_t l2_bytes = 0;

  // GTX 16 cards and their kin accept the instructions, and run them at a crawl.
  bool has_tensor_cores() const;

  // On a host with cores to spare.
  Attributes attributes(int batch_size) const;
};

// Throws Error if there is no driver or no such GPU.
Gpu find_gpu(int number);

}  // namespace tokin::nn::cuda
