#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "nn/backends/cpu/simd.h"

// All that differs between the instruction sets in INT8. Each has a struct with:
//   Code          holds one stored input, from 0 to 255. A weight has the same size.
//   broadcast     fills all lanes. GCC would otherwise do that one lane at a time.
//   add_products  adds to each 32-bit lane the products of the codes and the weights in that lane. It is exact.
//   store_codes   narrows 32-bit lanes to codes.
//   run           compiles a kernel for the set.
// Sets without VNNI keep their bytes in 16 bits, because their product of bytes, vpmaddubsw, saturates.
// Vectors pass by reference, since these functions have targets and so cannot be always_inline.
namespace tokin::nn::cpu {

struct PlainDots {
  using Floats = Floats4;
  using Ints = IntsLike<Floats>;
  using Code = std::int16_t;

  static void broadcast(std::int32_t lane, Ints& all) { all = Ints{} + lane; }
  static void add_products(Ints& sums, const Ints& codes, const Ints& weights) {
    sums += (codes >> 16) * (weights >> 16) + (codes & 0xFFFF) * (((weights & 0xFFFF) ^ 0x8000) - 0x8000);
  }
  static void store_codes(const Ints& codes, void* to) {
    using Codes [[gnu::vector_size(8)]] = Code;
    store(__builtin_convertvector(codes, Codes), to);
  }
  [[gnu::flatten]] static void run(auto kernel) { kernel.template operator()<PlainDots>(); }
};

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics)
struct Avx2Dots {
  using Floats = Floats8;
  using Ints = IntsLike<Floats>;
  using Code = std::int16_t;

  [[gnu::target("avx2")]] static void broadcast(std::int32_t lane, Ints& all) { all = Ints(_mm256_set1_epi32(lane)); }
  [[gnu::target("avx2")]] static void add_products(Ints& sums, const Ints& codes, const Ints& weights) {
    sums += Ints(_mm256_madd_epi16(__m256i(codes), __m256i(weights)));
  }
  [[gnu::target("avx2")]] static __m128i narrowed(const Ints& codes) {
    return _mm_packs_epi32(_mm256_castsi256_si128(__m256i(codes)), _mm256_extracti128_si256(__m256i(codes), 1));
  }
  [[gnu::target("avx2")]] static void store_codes(const Ints& codes, void* to) { store(narrowed(codes), to); }
  [[gnu::flatten, gnu::target("avx2,fma")]] static void run(auto kernel) { kernel.template operator()<Avx2Dots>(); }
};

struct AvxVnniDots : Avx2Dots {
  using Code = std::uint8_t;

  [[gnu::target("avxvnni")]] static void add_products(Ints& sums, const Ints& codes, const Ints& weights) {
    sums = Ints(_mm256_dpbusd_avx_epi32(__m256i(sums), __m256i(codes), __m256i(weights)));
  }
  [[gnu::target("avx2")]] static void store_codes(const Ints& codes, void* to) {
    const __m128i words = narrowed(codes);
    store(_mm_cvtsi128_si64(_mm_packus_epi16(words, words)), to);
  }
  [[gnu::flatten, gnu::target("avxvnni,fma")]] static void run(auto kernel) {
    kernel.template operator()<AvxVnniDots>();
  }
};

struct Avx512Dots {
  using Floats = Floats16;
  using Ints = IntsLike<Floats>;
  using Code = std::int16_t;

  [[gnu::target("avx512bw")]] static void broadcast(std::int32_t lane, Ints& all) {
    all = Ints(_mm512_set1_epi32(lane));
  }
  [[gnu::target("avx512bw")]] static void add_products(Ints& sums, const Ints& codes, const Ints& weights) {
    sums += Ints(_mm512_madd_epi16(__m512i(codes), __m512i(weights)));
  }
  [[gnu::target("avx512bw")]] static void store_codes(const Ints& codes, void* to) {
    _mm256_storeu_si256(static_cast<__m256i*>(to), _mm512_cvtepi32_epi16(__m512i(codes)));
  }
  [[gnu::flatten, gnu::target("avx512bw,fma")]] static void run(auto kernel) {
    kernel.template operator()<Avx512Dots>();
  }
};

struct Avx512VnniDots : Avx512Dots {
  using Code = std::uint8_t;

  [[gnu::target("avx512vnni")]] static void add_products(Ints& sums, const Ints& codes, const Ints& weights) {
    sums = Ints(_mm512_dpbusd_epi32(__m512i(sums), __m512i(codes), __m512i(weights)));
  }
  [[gnu::target("avx512bw")]] static void store_codes(const Ints& codes, void* to) {
    store(_mm512_cvtepi32_epi8(__m512i(codes)), to);
  }
  [[gnu::flatten, gnu::target("avx512bw,avx512vnni,fma")]] static void run(auto kernel) {
    kernel.template operator()<Avx512VnniDots>();
  }
};
// NOLINTEND(portability-simd-intrinsics)
#endif

// Runs a lambda of the form []<class Dots>() {} with the set's struct.
void with_dot_products([[maybe_unused]] InstructionSet set, auto kernel) {
#ifdef __x86_64__
  if (set == InstructionSet::kAvx512Vnni) return Avx512VnniDots::run(kernel);
  if (set == InstructionSet::kAvx512) return Avx512Dots::run(kernel);
  if (set == InstructionSet::kAvxVnni) return AvxVnniDots::run(kernel);
  if (set == InstructionSet::kAvx2) return Avx2Dots::run(kernel);
#endif
  PlainDots::run(kernel);
}

}  // namespace tokin::nn::cpu
