#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace tokin::player {

// Milliseconds. Any of these may come alone, and a time may be negative.
struct ClockTimes {
  // By colour. The time left excludes the increment.
  std::array<std::optional<std::int64_t>, 2> time;
  std::array<std::optional<std::int64_t>, 2> increment;
  std::optional<std::int64_t> byoyomi;

  bool empty() const { return *this == ClockTimes{}; }
  bool operator==(const ClockTimes&) const = default;
};

}  // namespace tokin::player
