#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "nn/backends/cpu/simd.h"
#include "nn/format.h"

// All that differs between the instruction sets in INT8. Each has a struct with:
//   kRows         how many rows of a product, two vectors wide, to keep in registers.
//   kSaturates    whether add_products is exact only for the small inputs of Int8Inputs.
//   broadcast     fills all lanes. GCC would otherwise do that one lane at a time.
//   add_products  adds to each 32-bit lane the products of the four inputs and the four weights in that lane.
//                 Inputs are unsigned and weights signed, or the reverse if it saturates.
//   store_codes   rounds each float to the nearest byte from 0 to 255.
//   run           compiles a kernel for the set.
// Vectors pass by reference, since these functions have targets and so cannot be always_inline.
namespace tokin::nn::cpu {

struct PlainDots {
  using Floats = Floats4;
  using Ints = IntsLike<Floats>;
  static constexpr int kRows = 3;
  static constexpr bool kSaturates = false;

  static void broadcast(std::int32_t lane, Ints& all) { all = Ints{} + lane; }
  static void add_products(Ints& sums, const Ints& inputs, const Ints& weights) {
    for (int shift = 0; shift < 32; shift += 8)
      sums += (inputs >> shift & 0xFF) * (((weights >> shift & 0xFF) ^ 0x80) - 0x80);
  }
  static void store_codes(const Floats& x, std::uint8_t* to) {
    // Floats of this size have no bits for a fraction.
    constexpr float kRounder = 1 << 23;
    const Floats clamped = x > kLargestInt8Input ? Floats{} + kLargestInt8Input : x > 0 ? x : Floats{};
    const Ints rounded = reinterpret_cast<Ints>(clamped + kRounder);
    for (int lane = 0; lane < kLanes<Floats>; ++lane) to[lane] = static_cast<std::uint8_t>(rounded[lane]);
  }
  [[gnu::flatten]] static void run(auto kernel) { kernel.template operator()<PlainDots>(); }
};

#ifdef __x86_64__
struct Avx2Dots {
  using Floats = Floats8;
  using Ints = IntsLike<Floats>;
  static constexpr int kRows = 3;
  static constexpr bool kSaturates = true;

  [[gnu::target("avx2")]] static void broadcast(std::int32_t lane, Ints& all) { all = Ints(_mm256_set1_epi32(lane)); }
  [[gnu::target("avx2")]] static void add_products(Ints& sums, const Ints& inputs, const Ints& weights) {
    sums += Ints(_mm256_madd_epi16(_mm256_maddubs_epi16(__m256i(weights), __m256i(inputs)), _mm256_set1_epi16(1)));
  }
  [[gnu::target("avx2")]] static void store_codes(const Floats& x, std::uint8_t* to) {
    const __m256i whole = _mm256_cvtps_epi32(_mm256_min_ps(x, _mm256_set1_ps(kLargestInt8Input)));
    const __m128i words = _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
    store(_mm_cvtsi128_si64(_mm_packus_epi16(words, words)), to);
  }
  [[gnu::flatten, gnu::target("avx2,fma")]] static void run(auto kernel) { kernel.template operator()<Avx2Dots>(); }
};

struct AvxVnniDots : Avx2Dots {
  static constexpr int kRows = 6;
  static constexpr bool kSaturates = false;

  [[gnu::target("avxvnni")]] static void add_products(Ints& sums, const Ints& inputs, const Ints& weights) {
    sums = Ints(_mm256_dpbusd_avx_epi32(__m256i(sums), __m256i(inputs), __m256i(weights)));
  }
  [[gnu::flatten, gnu::target("avxvnni,fma")]] static void run(auto kernel) {
    kernel.template operator()<AvxVnniDots>();
  }
};

struct Avx512Dots {
  using Floats = Floats16;
  using Ints = IntsLike<Floats>;
  static constexpr int kRows = 9;
  static constexpr bool kSaturates = true;

  [[gnu::target("avx512bw")]] static void broadcast(std::int32_t lane, Ints& all) {
    all = Ints(_mm512_set1_epi32(lane));
  }
  [[gnu::target("avx512bw")]] static void add_products(Ints& sums, const Ints& inputs, const Ints& weights) {
    sums += Ints(_mm512_madd_epi16(_mm512_maddubs_epi16(__m512i(weights), __m512i(inputs)), _mm512_set1_epi16(1)));
  }
  [[gnu::target("avx512bw")]] static void store_codes(const Floats& x, std::uint8_t* to) {
    const __m512 clamped = _mm512_min_ps(_mm512_max_ps(x, _mm512_setzero_ps()), _mm512_set1_ps(kLargestInt8Input));
    store(_mm512_cvtepi32_epi8(_mm512_cvtps_epi32(clamped)), to);
  }
  [[gnu::flatten, gnu::target("avx512bw,fma")]] static void run(auto kernel) {
    kernel.template operator()<Avx512Dots>();
  }
};

struct Avx512VnniDots : Avx512Dots {
  static constexpr bool kSaturates = false;

  [[gnu::target("avx512vnni")]] static void add_products(Ints& sums, const Ints& inputs, const Ints& weights) {
    sums = Ints(_mm512_dpbusd_epi32(__m512i(sums), __m512i(inputs), __m512i(weights)));
  }
  [[gnu::flatten, gnu::target("avx512bw,avx512vnni,fma")]] static void run(auto kernel) {
    kernel.template operator()<Avx512VnniDots>();
  }
};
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
