#pragma once

#include <bit>
#include <cstdint>

namespace tokin::mcts {

// The upper half of a float: its whole range, good to 0.4%. C++20 has no such type.
class BFloat16 {
 public:
  constexpr BFloat16() = default;
  constexpr explicit BFloat16(float number)
      : bits_(static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(number) + 0x8000) >> 16)) {}

  constexpr float get() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16); }

 private:
  std::uint16_t bits_ = 0;
};

}  // namespace tokin::mcts
