#pragma once

#include <functional>

#include "nn/backends/cpu/aligned_floats.h"
#include "nn/backends/cpu/fork_join.h"
#include "nn/backends/cpu/instruction_set.h"
#include "nn/operations.h"

namespace tokin::nn::cpu {

// What a thread lends to the step that it runs.
struct Scratch {
  AlignedFloats floats;
  ForkJoin fork_join;
};

// Computes one operation without its activation, on tensors that are [board][square][channel] and do not overlap.
using Step = std::function<void(const float* in, float* out, int boards, Scratch& scratch)>;

// For a padded operation other than a block.
Step make_step(Operation operation, Dimensions input, InstructionSet set);

}  // namespace tokin::nn::cpu
