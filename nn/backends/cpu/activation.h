#pragma once

#include <span>

#include "nn/backends/cpu/instruction_set.h"
#include "nn/network.h"

namespace tokin::nn::cpu {

// In place. A value's result does not depend on where in the span it lies.
void activate(std::span<float> values, Activation activation, InstructionSet set = best_instruction_set());

}  // namespace tokin::nn::cpu
