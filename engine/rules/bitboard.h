#pragma once

#include <bit>
#include <cstdint>

#include "engine/rules/types.h"

namespace tokin {

// A set of squares. Files 1 to 7 are in `low` and 8 and 9 in `high`, so that no file straddles the words.
struct alignas(16) Bitboard {
  static constexpr int kLowSquares = 63;

  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static constexpr Bitboard all() { return {(1ULL << kLowSquares) - 1, (1ULL << (kSquareCount - kLowSquares)) - 1}; }
  static constexpr Bitboard of(Square square) {
    const auto in_low = static_cast<std::uint64_t>(square < kLowSquares);
    return {in_low << (square & 63), (in_low ^ 1) << ((square - kLowSquares) & 63)};
  }
  // The same ranks on every file; bit r of `ranks` stands for rank r.
  static constexpr Bitboard of_ranks(std::uint64_t ranks) { return {ranks * 0x40201008040201ULL, ranks * 0x201ULL}; }
  static constexpr Bitboard of_file(int file) {
    return file < 7 ? Bitboard{0x1FFULL << 9 * file, 0} : Bitboard{0, 0x1FFULL << 9 * (file - 7)};
  }

  constexpr explicit operator bool() const { return (low | high) != 0; }
  constexpr bool has(Square square) const { return static_cast<bool>(*this & of(square)); }
  constexpr int count() const { return std::popcount(low) + std::popcount(high); }
  constexpr bool more_than_one() const { return count() > 1; }
  // The lowest square of a set that is not empty.
  constexpr Square first() const { return low != 0 ? std::countr_zero(low) : kLowSquares + std::countr_zero(high); }
  constexpr Bitboard without(Bitboard other) const { return {low & ~other.low, high & ~other.high}; }

  template <class Visit>
  constexpr void for_each(Visit visit) const {
    for (std::uint64_t bits = low; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
    for (std::uint64_t bits = high; bits != 0; bits &= bits - 1) visit(kLowSquares + std::countr_zero(bits));
  }
  // Removes and returns the lowest square, for loops that may end early.
  constexpr Square pop() {
    const Square square = first();
    std::uint64_t& word = low != 0 ? low : high;
    word &= word - 1;
    return square;
  }

  constexpr Bitboard operator&(Bitboard other) const { return {low & other.low, high & other.high}; }
  constexpr Bitboard operator|(Bitboard other) const { return {low | other.low, high | other.high}; }
  constexpr Bitboard operator^(Bitboard other) const { return {low ^ other.low, high ^ other.high}; }
  constexpr Bitboard operator~() const { return *this ^ all(); }
  constexpr Bitboard& operator&=(Bitboard other) { return *this = *this & other; }
  constexpr Bitboard& operator|=(Bitboard other) { return *this = *this | other; }
  constexpr Bitboard& operator^=(Bitboard other) { return *this = *this ^ other; }
  constexpr bool operator==(const Bitboard&) const = default;
};

// The `count` ranks farthest from `color`.
constexpr Bitboard far_ranks(Color color, int count) {
  const std::uint64_t ranks = (1ULL << count) - 1;
  return Bitboard::of_ranks(color == kBlack ? ranks : ranks << (9 - count));
}

constexpr Bitboard promotion_zone(Color color) { return far_ranks(color, 3); }

// Every square moved one rank forwards. None may be on the last rank.
constexpr Bitboard advanced(Color color, Bitboard squares) {
  return color == kBlack ? Bitboard{squares.low >> 1, squares.high >> 1}
                         : Bitboard{squares.low << 1, squares.high << 1};
}

// The whole of each file that has one of `squares`. No file may have two.
constexpr Bitboard whole_files(Bitboard squares) {
  constexpr Bitboard kCarry = Bitboard::of_ranks(0xFF);
  constexpr Bitboard kTop = Bitboard::of_ranks(0x100);
  return {(((squares.low + kCarry.low) & kTop.low) >> 8) * 0x1FF,
          (((squares.high + kCarry.high) & kTop.high) >> 8) * 0x1FF};
}

}  // namespace tokin
