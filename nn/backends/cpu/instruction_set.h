#pragma once

#include <array>
#include <string_view>

namespace tokin::nn::cpu {

// From the slowest to the fastest. The baseline is whatever the build is for. VNNI adds dot products of bytes.
enum class InstructionSet { kBaseline, kAvx2, kAvxVnni, kAvx512, kAvx512Vnni };
inline constexpr std::array kInstructionSets = {InstructionSet::kBaseline, InstructionSet::kAvx2,
                                                InstructionSet::kAvxVnni, InstructionSet::kAvx512,
                                                InstructionSet::kAvx512Vnni};

// Whether this processor and its system run it.
bool is_available(InstructionSet set);
InstructionSet best_instruction_set();

// For one of kCpuInstructions. Throws Error if it is not available.
InstructionSet choose_instruction_set(std::string_view setting);

// Such as "AVX2".
std::string_view name_of(InstructionSet set);

}  // namespace tokin::nn::cpu
