#pragma once

#include <cstdint>

#include "nn/backends/cpu/instruction_set.h"
#include "nn/backends/cpu/tensor.h"

namespace tokin::nn::cpu {

// Whether the set has only vpmaddubsw, which adds two products of an unsigned and a signed byte in 16 bits.
bool products_saturate(InstructionSet set);

// One board's codes, as the rows that an Int8Matrix multiplies: [square][tap][input].
//
// Where products saturate, the weights are made unsigned by adding kWeightOffset, and the rows are signed: the codes
// minus their zero point. A pair's products then fit 16 bits if its two magnitudes add up to less than 128. The few
// pairs that are larger are taken out of the rows and multiplied separately, so the sums stay exact.
class Int8Inputs {
 public:
  static constexpr int kWeightOffset = 128;

  struct Outlier {
    int square;
    // In the row.
    int place;
    int input;
  };

  // `codes` is [square][input], and must stay as it is while the rows are used. `taps` is 1 or 9.
  void read(const std::uint8_t* codes, int taps, int inputs, int zero_point, InstructionSet set);

  const std::uint8_t* rows() const { return rows_; }
  // The next two only where products saturate.
  const std::vector<Outlier>& outliers() const { return outliers_; }
  // What kWeightOffset adds to each of a square's sums.
  int offset_sum(int square) const { return offset_sums_[square]; }

 private:
  void gather_windows(int inputs, int zero_point);
  void take_out_outliers(int row_bytes, int zero_point);

  // The codes themselves, or the copy.
  const std::uint8_t* rows_ = nullptr;
  Aligned<std::uint8_t> copy_;
  std::vector<Outlier> outliers_;
  std::array<int, kSquares> offset_sums_{};
};

}  // namespace tokin::nn::cpu
