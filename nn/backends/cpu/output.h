#pragma once

#include "nn/backends/cpu/instruction_set.h"
#include "nn/backends/cpu/tensor.h"
#include "nn/operations.h"

namespace tokin::nn::cpu {

// A rectangle of a step's results. A row is one square of one board.
struct Patch {
  // [row][channel]
  const float* values;
  int first_row = 0;
  int rows;
  int first_channel = 0;
  int channels;
  // If set, each row is still to be multiplied by its factor.
  const float* factors = nullptr;
};

// Takes a step's results while they are still in the cache, and does in one pass all that comes before the next step.
struct Output {
  InstructionSet set;
  Dimensions dimensions;
  Tensor* tensor;
  // If set, it is added first: a block's input. It may be the tensor's own floats.
  const float* skip = nullptr;
  Activation activation = Activation::kNone;
  // If set, the tensor gets codes for this reader instead of floats.
  const Quantization* reader = nullptr;

  // Before any put().
  void reserve(int boards) const;
  // Threads may put different patches at once.
  void put(const Patch& patch) const;
  // `values` may be the tensor's own floats.
  void put_all(const float* values, int boards) const;
};

}  // namespace tokin::nn::cpu
