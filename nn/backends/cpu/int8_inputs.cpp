#include "nn/backends/cpu/int8_inputs.h"

#include <algorithm>
#include <bit>

#include "nn/backends/cpu/dot_products.h"

namespace tokin::nn::cpu {

bool products_saturate(InstructionSet set) {
  bool saturates = false;
  with_dot_products(set, [&]<class Dots>() { saturates = Dots::kSaturates; });
  return saturates;
}

void Int8Inputs::read(const std::uint8_t* codes, int taps, int inputs, int zero_point,
                      [[maybe_unused]] InstructionSet set) {
  grow_to(kSquares * taps * inputs, copy_);
  rows_ = codes;
  if (taps == 9) gather_windows(inputs, zero_point);
#ifdef __x86_64__
  if (products_saturate(set)) take_out_outliers(taps * inputs, zero_point);
#endif
}

void Int8Inputs::gather_windows(int inputs, int zero_point) {
  for (int index = 0; index < kSquares * 9; ++index) {
    if (const int seen = square_at_tap(index / 9, index % 9); seen >= 0) {
      std::copy_n(rows_ + seen * inputs, inputs, &copy_[index * inputs]);
    } else {
      std::fill_n(&copy_[index * inputs], inputs, zero_point);
    }
  }
  rows_ = copy_.data();
}

#ifdef __x86_64__
[[gnu::target("avx2")]] void Int8Inputs::take_out_outliers(int row_bytes, int zero_point) {
  const __m256i zeros = _mm256_set1_epi8(static_cast<char>(zero_point));
  const std::uint8_t* from = rows_;
  std::uint8_t* to = copy_.data();
  outliers_.clear();
  for (int square = 0; square < kSquares; ++square, from += row_bytes, to += row_bytes) {
    __m256i sums{};
    for (int first = 0; first < row_bytes; first += sizeof(__m256i)) {
      const __m256i codes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + first));
      const __m256i magnitudes = _mm256_subs_epu8(codes, zeros) | _mm256_subs_epu8(zeros, codes);
      const __m256i is_large =
          _mm256_cmpgt_epi16(_mm256_maddubs_epi16(magnitudes, _mm256_set1_epi8(1)), _mm256_set1_epi16(127));
      sums += _mm256_sad_epu8(codes, __m256i{});
      for (unsigned large = _mm256_movemask_epi8(is_large); large != 0; large &= large - 1) {
        const int place = first + std::countr_zero(large);
        outliers_.push_back({square, place, from[place] - zero_point});
      }
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + first), _mm256_sub_epi8(codes, zeros) & ~is_large);
    }
    const auto sum = static_cast<int>(sums[0] + sums[1] + sums[2] + sums[3]);
    offset_sums_[square] = kWeightOffset * (sum - zero_point * row_bytes);
  }
  rows_ = copy_.data();
}
#endif

}  // namespace tokin::nn::cpu
