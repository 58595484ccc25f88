#pragma once

#include "nn/backends/cpu/output.h"

namespace tokin::nn::cpu {

// What follows an Attention's three layers, in FP32: rotation, scores, softmax and the weighted mean of the values.
class AttentionHeads {
 public:
  explicit AttentionHeads(const Attention& attention);

  // One head of one board. It overwrites the queries and the keys.
  void run(int board, int head, Strip& queries, Strip& keys, const Strip& values, const Output& out) const;

 private:
  // By head. A square has the cosines of its pairs' angles, and then their sines.
  Aligned<Strip> rotations_;
};

}  // namespace tokin::nn::cpu
