#pragma once

#include <vector>

#include "nn/backends/cpu/float_product.h"
#include "nn/backends/cpu/fork_join.h"
#include "nn/backends/cpu/instruction_set.h"
#include "nn/network.h"

namespace tokin::nn::cpu {

// A 3x3 convolution by Winograd's F(3x3, 3x3). Nine tiles cover the board exactly, for 225 products instead of 729.
class Convolution {
 public:
  explicit Convolution(const Layer& layer, InstructionSet set = best_instruction_set());

  // out = convolution(in) + bias, on [board][square][channel]. No activation.
  void run(const float* in, int boards, float* out, AlignedFloats& scratch, ForkJoin& fork_join) const;

 private:
  InstructionSet set_;
  int outputs_;
  int inputs_;
  // One for each point of a 5x5 tile.
  std::vector<PackedMatrix> matrices_;
  std::vector<float> bias_;
};

}  // namespace tokin::nn::cpu
