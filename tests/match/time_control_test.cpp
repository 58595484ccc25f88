#include "match/time_control.h"

#include <gtest/gtest.h>

namespace tokin::match {
namespace {

TEST(GameClock, ByoyomiFollowsTheMainTime) {
  GameClock clock({TimeControl{.time = 1000, .byoyomi = 100}, TimeControl{.nodes = 5}});
  clock.charge(kBlack, 400);
  EXPECT_EQ(usi::to_line(clock.go(kBlack)), "go btime 600 wtime 0 byoyomi 100");
  clock.charge(kBlack, 650);
  EXPECT_EQ(clock.available(kBlack), 100);
  EXPECT_EQ(usi::to_line(clock.go(kWhite)), "go nodes 5");
  EXPECT_EQ(clock.available(kWhite), std::nullopt);
}

TEST(GameClock, TheIncrementCanBeSpentButIsNotPartOfTheTimeShown) {
  GameClock clock({TimeControl{.time = 1000, .increment = 50}, TimeControl{.time = 300, .increment = 10}});
  EXPECT_EQ(clock.available(kBlack), 1050);
  clock.charge(kBlack, 20);
  clock.charge(kWhite, 400);
  EXPECT_EQ(usi::to_line(clock.go(kBlack)), "go btime 1030 wtime 0 binc 50 winc 10");
  EXPECT_EQ(clock.available(kWhite), 10);
}

}  // namespace
}  // namespace tokin::match
