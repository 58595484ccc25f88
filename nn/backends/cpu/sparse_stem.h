#pragma once

#include "nn/backends/cpu/instruction_set.h"
#include "nn/backends/cpu/tensor.h"
#include "nn/operations.h"

namespace tokin::nn::cpu {

// The stem as a sum of the weights of the inputs that are set, which are about one in twenty.
class SparseStem {
 public:
  explicit SparseStem(const Layer& stem);

  // For one board, without the activation.
  void run(const Features& features, float* out, InstructionSet set) const;

 private:
  int outputs_;
  int flags_;
  // [row][output]. The rows are those of each plane's nine taps, then one for each flag, and then the bias.
  AlignedFloats weights_;
};

}  // namespace tokin::nn::cpu
