#pragma once

#include <cstdint>

namespace tokin {

// One of several counts, which are scaled down together if the largest does not fit 16 bits. Only 0 becomes 0.
constexpr std::uint16_t scaled_to_16_bits(std::uint64_t count, std::uint64_t largest) {
  return static_cast<std::uint16_t>(largest <= UINT16_MAX ? count : (count * UINT16_MAX + largest - 1) / largest);
}

}  // namespace tokin
