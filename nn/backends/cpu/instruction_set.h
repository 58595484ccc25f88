#pragma once

#include <string_view>

namespace tokin::nn::cpu {

// A processor that has one of these has those before it. The baseline is whatever the build is for.
enum class InstructionSet { kBaseline, kAvx2, kAvx512 };

// The widest that this processor and its system run.
InstructionSet best_instruction_set();

// Such as "AVX2".
std::string_view name_of(InstructionSet set);

}  // namespace tokin::nn::cpu
