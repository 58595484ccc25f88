#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "engine/rules/position.h"

namespace tokin::mate {

constexpr int kMaxShortMatePlies = 7;

struct Mate {
  Move move;
  int plies;
};

// The shortest mate by continuous checks of at most `max_plies` (kMaxShortMatePlies if that is less) for the side to
// move, which may be in check or have no king. A line that moves into a position whose key() is in `avoid` does not
// count, as it could end in repetition.
std::optional<Mate> find_short_mate(const Position& position, int max_plies, std::span<const std::uint64_t> avoid = {});

// A check that mates at once, or Move{}.
Move find_mate_in_one(const Position& position, std::span<const std::uint64_t> avoid);

inline bool is_avoided(const Position& position, std::span<const std::uint64_t> avoid) {
  return !avoid.empty() && std::ranges::find(avoid, position.key()) != avoid.end();
}

}  // namespace tokin::mate
