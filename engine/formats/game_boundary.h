#pragma once

#include <cstdint>

namespace tokin {

// Whose a line is, in a text of games that were joined without a separator.
enum class LineOwner : std::uint8_t {
  kThisGame,
  kNextGame,
  // The same game's as the line after it.
  kUndecided,
};

}  // namespace tokin
