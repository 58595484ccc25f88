#include "csa/round_trips.h"

#include <gtest/gtest.h>

namespace tokin::csa {
namespace {

TEST(RoundTrips, OneLateEchoCostsNoLaterMoveAnything) {
  RoundTrips trips;
  trips.add(20);
  EXPECT_EQ(trips.margin(), 30);
  trips.add(9000);
  for (int move = 0; move < 40; ++move) {
    EXPECT_EQ(trips.margin(), 30);
    trips.add(20);
  }
}

TEST(RoundTrips, TheMarginFollowsASlowSpellAndRecovers) {
  RoundTrips trips;
  for (const int time : {20, 20, 20, 600, 20, 800}) trips.add(time);
  EXPECT_EQ(trips.margin(), 900);
  for (int move = 0; move < 6; ++move) trips.add(20);
  EXPECT_EQ(trips.margin(), 30);
}

}  // namespace
}  // namespace tokin::csa
