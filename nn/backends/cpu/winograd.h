#pragma once

#include <vector>

#include "nn/backends/cpu/aligned_floats.h"
#include "nn/backends/cpu/fork_join.h"
#include "nn/backends/cpu/instruction_set.h"
#include "nn/network.h"

namespace tokin::nn::cpu {

// Channel counts must be multiples of this, the width of one strip of a matrix product.
constexpr int kStrip = 32;

// A weight matrix laid out as the product reads it.
class PackedMatrix {
 public:
  PackedMatrix(int outputs, int inputs);
  // Of a layer with one tap, without its bias.
  explicit PackedMatrix(const Layer& layer);

  float& at(int output, int input);
  // out[row][output] = in[row] . weights[output]. `rows` is a multiple of 9. Every row is summed in the same order.
  void multiply(const float* in, int rows, float* out, InstructionSet set) const;

 private:
  int outputs_;
  int inputs_;
  // [strip][input][output within the strip]
  AlignedFloats weights_;
};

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
