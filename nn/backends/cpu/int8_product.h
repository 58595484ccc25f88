#pragma once

#include <cstdint>

#include "nn/backends/cpu/instruction_set.h"
#include "nn/backends/cpu/tensor.h"
#include "nn/operations.h"

namespace tokin::nn::cpu {

// The size of one of Tensor::codes.
int code_bytes(InstructionSet set);

// The weights of a layer that was quantised for INT8, laid out as the product reads them. The sums are exact integers,
// and so the same with every instruction set.
class Int8Matrix {
 public:
  Int8Matrix(const Layer& layer, InstructionSet set);

  // One strip of one board's outputs, with their bias. The codes are [square][tap][input].
  void multiply_strip(int strip, const std::byte* codes, Strip& out) const;
  // Of the codes for one board.
  int board_bytes() const { return kSquares * row_bytes_; }

 private:
  InstructionSet set_;
  int row_bytes_;
  // [strip][four bytes of a row][output within the strip][byte]
  Aligned<std::byte> weights_;
  // By output. Each sum starts from minus what the zero point adds to it.
  Aligned<std::int32_t> starts_;
  AlignedFloats scales_;
  AlignedFloats bias_;
};

// For a 3x3 layer: turns one board's codes from [square][input] into [square][tap][input].
void gather_windows(const std::byte* codes, int inputs, float zero_point, InstructionSet set, std::byte* windows);

}  // namespace tokin::nn::cpu
