#include "nn/backends/cpu/instruction_set.h"

#include <algorithm>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "io/error.h"
#include "nn/settings.h"

namespace tokin::nn::cpu {

bool is_available(InstructionSet set) {
  using enum InstructionSet;
#ifdef __x86_64__
  if (set == kAvx2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (set == kAvx512) return is_available(kAvx2) && __builtin_cpu_supports("avx512bw");
  if (set == kAvx512Vnni) return is_available(kAvx512) && __builtin_cpu_supports("avx512vnni");
  if (set == kAvxVnni) {
    // Clang 14's __builtin_cpu_supports does not know this one.
    constexpr unsigned kAvxVnniBit = 1U << 4;
    std::array<unsigned, 4> words{};
    __get_cpuid_count(7, 1, words.data(), &words[1], &words[2], &words[3]);
    return is_available(kAvx2) && (words[0] & kAvxVnniBit) != 0;
  }
#endif
  return set == kBaseline;
}

InstructionSet best_instruction_set() {
  static const InstructionSet best = *std::find_if(kInstructionSets.rbegin(), kInstructionSets.rend(), is_available);
  return best;
}

InstructionSet choose_instruction_set(std::string_view setting) {
  static_assert(kCpuInstructions.size() == 1 + kInstructionSets.size());
  if (setting == "auto") return best_instruction_set();
  const InstructionSet set = kInstructionSets.at(std::ranges::find(kCpuInstructions, setting) - &kCpuInstructions[1]);
  if (!is_available(set))
    throw Error(Remedy{"Leave DNN_CPU_Instructions at auto."}, "this processor lacks {}", name_of(set));
  return set;
}

std::string_view name_of(InstructionSet set) {
  constexpr std::array kNames = {"128-bit vectors", "AVX2", "AVX-VNNI", "AVX-512", "AVX-512 VNNI"};
  return kNames[static_cast<int>(set)];
}

}  // namespace tokin::nn::cpu
