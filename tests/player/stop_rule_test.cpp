#include "player/stop_rule.h"

#include <gtest/gtest.h>

namespace tokin::player {
namespace {

TEST(WaitingForABook, TakesAtMostHalfOfTheMovesTime) {
  const auto stops = [](const Request& request, const Control::State& state) {
    return must_stop_waiting(request, state, Position(), {.byoyomi_margin = 200});
  };
  EXPECT_FALSE(stops({}, {.clock = {.byoyomi = 1000}, .clock_milliseconds = 399}));
  EXPECT_TRUE(stops({}, {.clock = {.byoyomi = 1000}, .clock_milliseconds = 400}));
  EXPECT_TRUE(stops({.milliseconds = 100}, {.clock_milliseconds = 50}));
  EXPECT_FALSE(stops({.playouts = 1}, {.clock_milliseconds = 1'000'000}));
  EXPECT_TRUE(stops({.playouts = 1}, {.is_stopped = true}));
  // Pondering costs no time.
  EXPECT_FALSE(stops({}, {.clock = {.byoyomi = 1000}, .may_answer = false, .clock_milliseconds = 5000}));
}

}  // namespace
}  // namespace tokin::player
