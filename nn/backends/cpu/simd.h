#pragma once

#include <cstring>

#include "nn/backends/cpu/instruction_set.h"

// Code that is written once, on the compiler's vector types, and compiled for each instruction set. Only the functions
// that carry a target hold wider instructions, so the linker cannot pick a copy that this processor does not run.
// A function that takes or returns a vector by value must be always_inline: each set passes them in its own way.
namespace tokin::nn::cpu {

using Floats4 [[gnu::vector_size(16)]] = float;
using Floats8 [[gnu::vector_size(32)]] = float;
using Floats16 [[gnu::vector_size(64)]] = float;

template <class Floats>
constexpr int kLanes = sizeof(Floats) / sizeof(float);

// As many 32-bit integers.
template <class Floats>
using IntsLike = decltype(Floats{} < Floats{});

template <class Vector>
[[gnu::always_inline]] inline Vector load(const void* from) {
  Vector values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

template <class Vector>
[[gnu::always_inline]] inline void store(Vector values, void* to) {
  std::memcpy(to, &values, sizeof values);
}

#ifdef __x86_64__
[[gnu::flatten, gnu::target("avx2,fma")]] void with_avx2(auto kernel) { kernel.template operator()<Floats8>(); }
[[gnu::flatten, gnu::target("avx512bw,fma")]] void with_avx512(auto kernel) { kernel.template operator()<Floats16>(); }
#endif

// Runs a lambda of the form []<class Floats>() {} on the set's widest vectors.
void vectorize([[maybe_unused]] InstructionSet set, auto kernel) {
#ifdef __x86_64__
  if (set >= InstructionSet::kAvx512) return with_avx512(kernel);
  if (set >= InstructionSet::kAvx2) return with_avx2(kernel);
#endif
  kernel.template operator()<Floats4>();
}

}  // namespace tokin::nn::cpu
