#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "usi/messages.h"

namespace tokin::match {

// One side's limit. Times are in milliseconds, and 0 means none. With nothing set the engine gets a bare "go".
struct TimeControl {
  std::int64_t time = 0;
  std::int64_t byoyomi = 0;
  std::int64_t increment = 0;
  std::int64_t nodes = 0;

  bool has_clock() const { return time != 0 || byoyomi != 0 || increment != 0; }
  // The milliseconds that an engine can be expected to spend on this many moves of a game. 0 if the clock is not its
  // only limit.
  std::int64_t time_due(std::int64_t moves) const;
  // For people: "60 s + 1 s byoyomi".
  std::string describe() const;
};

// Both sides' time in one game.
class GameClock {
 public:
  // By colour.
  explicit GameClock(const std::array<TimeControl, 2>& controls);

  // `spent` is the time that the mover's turn has already taken.
  usi::Go go(Color mover, std::int64_t spent = 0) const;
  // The longest that the next move may take, without any margin. None for a side without a clock.
  std::optional<std::int64_t> available(Color mover) const;
  void charge(Color mover, std::int64_t milliseconds);

 private:
  std::array<TimeControl, 2> controls_;
  std::array<std::int64_t, 2> left_;
};

}  // namespace tokin::match
