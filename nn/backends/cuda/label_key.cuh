#pragma once

#include "nn/request.h"

namespace tokin::nn::cuda {

// Orders by logit, and among equals puts the lowest label highest.
__device__ inline unsigned long long label_key(float logit, int label) {
  const unsigned bits = __float_as_uint(logit);
  const unsigned ordered = (bits >> 31) != 0 ? ~bits : bits | 0x80000000U;
  return static_cast<unsigned long long>(ordered) << 32 | static_cast<unsigned>(kLabels - label);
}

__device__ inline int label_of_key(unsigned long long key) { return kLabels - static_cast<int>(key & 0xFFFFFFFFU); }

}  // namespace tokin::nn::cuda
