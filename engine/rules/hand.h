#pragma once

#include <array>
#include <cstdint>

#include "engine/rules/types.h"

namespace tokin {

// One side's captured pieces, as counters in one word. A spare bit above each counter catches borrows.
class Hand {
 public:
  constexpr int count(PieceType type) const {
    return static_cast<int>(bits_ >> kShift[type] & (type == kPawn ? 31U : 7U));
  }
  constexpr bool has(PieceType type) const { return count(type) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr void add(PieceType type, int number = 1) { bits_ += static_cast<std::uint32_t>(number) << kShift[type]; }
  constexpr void remove(PieceType type, int number = 1) { bits_ -= static_cast<std::uint32_t>(number) << kShift[type]; }

  // At least as many of every type as `other`.
  constexpr bool covers(Hand other) const { return ((bits_ - other.bits_) & kBorrowBits) == 0; }
  constexpr std::uint32_t bits() const { return bits_; }
  constexpr bool operator==(const Hand&) const = default;

 private:
  static constexpr std::array<int, kGold + 1> kShift = {0, 0, 8, 12, 16, 20, 24, 28};
  static constexpr std::uint32_t kBorrowBits = 0x88888820;

  std::uint32_t bits_ = 0;
};

}  // namespace tokin
