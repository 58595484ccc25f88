#include "csa/summary.h"

#include <gtest/gtest.h>

#include "io/text.h"
#include "tests/support/errors.h"

namespace tokin::csa {
namespace {

Summary summary_of(const std::string& lines, const std::string& moves = "") {
  const std::string text = lines + "\nYour_Turn:-\nBEGIN Position\nPI\n+\n" + moves + "END Position";
  std::vector<std::string> split;
  for (std::string_view rest = text; !rest.empty();) split.emplace_back(consume_line(rest));
  return parse_summary(split);
}

std::int64_t left_for(const Clock& clock, Color color) { return clock.times_for(color).time[color].value_or(-1); }

TEST(CsaSummary, EachSideHasItsOwnClockInItsOwnUnit) {
  const Summary summary = summary_of(
      "Max_Moves:256\nBEGIN Time+\nTotal_Time:10\nByoyomi:1\nTime_Unit:1min\nEND Time+\n"
      "BEGIN Time-\nTime_Unit:100msec\nTotal_Time:50\nIncrement:5\nEND Time-",
      "+7776FU,T2\n-3334FU,T3\n");
  EXPECT_EQ(summary.max_moves, 256);
  EXPECT_EQ(summary.record.moves[0].milliseconds, 120'000);
  EXPECT_EQ(summary.record.moves[1].milliseconds, 300);
  Clock clock(summary.time_rules);
  EXPECT_EQ(left_for(clock, kBlack), 600'000);
  EXPECT_EQ(clock.times_for(kBlack).byoyomi, 60'000);
  EXPECT_EQ(clock.times_for(kWhite).increment[kWhite], 500);
  clock.charge(kWhite, 200);
  EXPECT_EQ(left_for(clock, kWhite), 5300);
  clock.charge(kBlack, 650'000);
  EXPECT_EQ(left_for(clock, kBlack), 0);
}

TEST(CsaSummary, SetMovesCostTimeAndBringNone) {
  Clock clock(summary_of("BEGIN Time\nTotal_Time:300\nIncrement:10\nEND Time").time_rules);
  clock.charge_set_move(kBlack, 1000);
  clock.charge_set_move(kWhite, 40'000);
  EXPECT_EQ(left_for(clock, kBlack), 300'000);
  EXPECT_EQ(left_for(clock, kWhite), 270'000);
}

TEST(CsaSummary, SuddenDeathKeepsTimeForTheLeastCostOfLaterMoves) {
  EXPECT_EQ(left_for(Clock(summary_of("BEGIN Time\nTotal_Time:100\nTime_Roundup:YES\nEND Time").time_rules), kBlack),
            40'000);
  EXPECT_TRUE(Clock(summary_of("Format:Shogi 1.0").time_rules).times_for(kBlack).empty());
}

TEST(CsaSummary, ShogiServersStopWatchCountsSeconds) {
  const Clock clock(
      summary_of("Game_ID:e+x-600-060+a+b+1\nBEGIN Time\nTime_Unit:1min\nTotal_Time:600\nByoyomi:60\nEND Time")
          .time_rules);
  EXPECT_EQ(left_for(clock, kWhite), 540'000);
  EXPECT_EQ(clock.times_for(kWhite).byoyomi, 60'000);
}

TEST(CsaSummary, TheDeadlineAllowsForAllThatAServerMayGrant) {
  Clock clock(summary_of("BEGIN Time\nTotal_Time:300\nIncrement:10\nDelay:2\nEND Time").time_rules);
  EXPECT_EQ(clock.longest_exchange(), 2 * 313'000);
  clock.charge_set_move(kBlack, 40'000);
  EXPECT_EQ(clock.longest_exchange(), 2 * 313'000 + 10'000);
  clock.charge(kWhite, 60'000);
  EXPECT_EQ(clock.longest_exchange(), 2 * 313'000 + 10'000 - 50'000);
  EXPECT_EQ(clock.times_for(kWhite, 3000).time[kWhite], 247'000);
  EXPECT_FALSE(Clock(summary_of("BEGIN Time+\nByoyomi:1\nEND Time+").time_rules).longest_exchange());
}

TEST(CsaSummary, NamesALineThatItCannotRead) {
  EXPECT_ERROR(summary_of("BEGIN Time\nTime_Unit:1day\nEND Time"), "'Time_Unit:1day': '1day' is not a unit of time");
  EXPECT_ERROR(summary_of("BEGIN Time\nByoyomi:-1\nEND Time"), "'-1' is not a number");
  EXPECT_ERROR(summary_of("nonsense"), "'nonsense': it is not KEY:VALUE");
}

}  // namespace
}  // namespace tokin::csa
