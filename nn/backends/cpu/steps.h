#pragma once

#include <functional>
#include <optional>
#include <span>

#include "nn/backends/cpu/fork_join.h"
#include "nn/backends/cpu/int8_inputs.h"
#include "nn/backends/cpu/output.h"

namespace tokin::nn::cpu {

// The positions that a step works on, and what its thread lends to it.
struct Scratch {
  std::span<const Request> requests;
  // For the step's own use.
  AlignedFloats floats;
  Int8Inputs int8_inputs;
  // For results that cannot be written straight to the Output's tensor.
  AlignedFloats results;
  ForkJoin fork_join;
};

// Computes one operation without its activation. `in` is not the Output's tensor.
using Step = std::function<void(const Tensor& in, const Output& out, int boards, Scratch& scratch)>;

// For a padded operation other than a block.
Step make_step(Operation operation, Dimensions input, InstructionSet set);
// The same for the stem, which reads the requests instead of a tensor.
Step make_stem_step(const Layer& stem, bool is_sparse, InstructionSet set);

// That of the codes that the operation's step reads, or none if it reads floats.
std::optional<Quantization> input_quantization(const Operation& operation);

}  // namespace tokin::nn::cpu
