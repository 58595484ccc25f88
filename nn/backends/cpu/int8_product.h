#pragma once

#include <cstdint>

#include "nn/backends/cpu/int8_inputs.h"
#include "nn/operations.h"

namespace tokin::nn::cpu {

// The weights of a layer that was quantised for INT8, laid out as the product reads them. The sums are exact integers,
// and so the same with every instruction set.
class Int8Matrix {
 public:
  Int8Matrix(const Layer& layer, InstructionSet set);

  // One strip of one board's outputs, with their bias.
  void multiply_strip(int strip, const Int8Inputs& inputs, Strip& out) const;

 private:
  InstructionSet set_;
  int row_bytes_;
  // [strip][four bytes of a row][output within the strip][byte]
  Aligned<std::uint8_t> weights_;
  // By output: minus what the zero point adds to its sum, where the rows still have it.
  Aligned<std::int32_t> starts_;
  AlignedFloats scales_;
  AlignedFloats bias_;
};

}  // namespace tokin::nn::cpu
