#include "usi/messages.h"

#include <gtest/gtest.h>

#include "engine/formats/sfen.h"
#include "tests/support/errors.h"
#include "usi/translation.h"

namespace tokin::usi {
namespace {

TEST(Messages, GoReadsBackAsWritten) {
  for (const char* line : {"go", "go byoyomi 1000", "go btime -20 wtime 5 byoyomi 0", "go winc 3", "go infinite",
                           "go ponder btime 1 wtime 2 binc 3 winc 4", "go movetime 7 nodes 9000000000", "go mate 500",
                           "go mate infinite", "go nodes 5 searchmoves 7g7f P*5e 8h2b+"}) {
    EXPECT_EQ(to_line(parse_go(line)), line);
  }
}

TEST(Messages, GoPutsEachNumberInItsPlace) {
  const Go go = parse_go(" go  depth 3 searchmoves 7g7f 2g2f winc 4 binc 3\twtime 2 btime -1\r");
  EXPECT_EQ(go.clock, (ClockTimes{.time = {-1, 2}, .increment = {3, 4}}));
  EXPECT_EQ(to_usi(go.searchmoves), "7g7f 2g2f");
  EXPECT_EQ(parse_go("go mate"), (Go{.infinite = true, .mate = true}));
  EXPECT_EQ(parse_go("go mate 30"), (Go{.movetime = 30, .mate = true}));
  EXPECT_EQ(parse_go("go movetime -9223372036854775807").movetime, -1'000'000'000'000'000);
  EXPECT_ERROR(parse_go("go btime soon"), "go: btime needs a whole number, not 'soon'");
  EXPECT_ERROR(parse_go("go nodes"), "nodes needs a whole number");
}

TEST(Messages, PonderHitMayCarryTheClock) {
  EXPECT_TRUE(parse_ponderhit("ponderhit").clock.empty());
  EXPECT_EQ(to_line(parse_ponderhit("ponderhit byoyomi 3 wtime 2 btime 1")), "ponderhit btime 1 wtime 2 byoyomi 3");
}

TEST(Messages, InfoReadsBackAsWritten) {
  for (const char* line : {"info depth 1 seldepth 2 time 3 nodes 4 nps 5 hashfull 6 multipv 7 score cp -8 pv 7g7f 3c3d",
                           "info score mate -4", "info score cp 9 lowerbound", "info score cp 9 upperbound",
                           "info string depth 3  pv 7g7f"}) {
    EXPECT_EQ(to_line(parse_info(line)), line);
  }
  EXPECT_EQ(to_line(Info{.text = "two\nlines \xE6\xAD\xA9"}), "info string two lines ???");
}

TEST(Messages, InfoKeepsWhatCanBeRead) {
  EXPECT_EQ(to_line(parse_info("info depth x currmove 7g7f score mate - pv 7g7f rep_draw nodes 3")),
            "info nodes 3 score mate -999 pv 7g7f");
  EXPECT_EQ(parse_info("info score cp"), Info{});
  EXPECT_EQ(parse_info(""), Info{});
}

TEST(Messages, BestMove) {
  for (const char* line : {"bestmove 7g7f", "bestmove 8h2b+ ponder 3a2b", "bestmove resign", "bestmove win"}) {
    EXPECT_EQ(to_line(parse_bestmove(line)), line);
  }
  EXPECT_EQ(to_line(parse_bestmove("bestmove 7g7f ponder (none)")), "bestmove 7g7f");
  EXPECT_ERROR(parse_bestmove("bestmove e2e4"), "'e2e4' is not a USI move");
  EXPECT_ERROR(parse_bestmove("bestmove"), "not a USI move");
}

TEST(Messages, Option) {
  for (const char* line :
       {"option name Use Search Log type check default false", "option name Hash type spin default 32 min -4 max 8192",
        "option name Style type combo default Very Solid var Very Solid var Risky", "option name Clear type button",
        "option name Book type string default <empty>", "option name Log type filename default my max log.txt"}) {
    EXPECT_EQ(to_line(parse_option(line)), line);
  }
  EXPECT_EQ(parse_option("option name A B type string default <empty>"), (Option{"A B", "string", ""}));
  EXPECT_ERROR(parse_option("option name Hash"), "lacks a name or a type");
}

TEST(Messages, SetOption) {
  EXPECT_EQ(parse_setoption("setoption name Book File value C:\\my  value books\\a.db \r"),
            (SetOption{"Book File", "C:\\my  value books\\a.db"}));
  EXPECT_EQ(parse_setoption("setoption name A value <empty>"), (SetOption{"A", ""}));
  EXPECT_EQ(parse_assignment("A=<empty>"), (SetOption{"A", ""}));
  EXPECT_EQ(parse_setoption("setoption name A value"), (SetOption{"A", ""}));
  EXPECT_EQ(to_line(parse_setoption("setoption name Clear Hash")), "setoption name Clear Hash");
  EXPECT_EQ(to_line(SetOption{"A", ""}), "setoption name A value <empty>");
  EXPECT_ERROR(parse_setoption("setoption value 3"), "setoption name NAME value VALUE");
}

TEST(Messages, CommandWord) {
  EXPECT_EQ(command_of("\xEF\xBB\xBF usi\r"), "usi");
  EXPECT_EQ(command_of("go\tinfinite"), "go");
  EXPECT_EQ(command_of("  "), "");
}

TEST(UsiNotices, HaveTheLevelAndTheRemedy) {
  EXPECT_EQ(line_of({Level::kInfo, "ready"}), "info string ready");
  EXPECT_EQ(line_of(message_of(Error(Remedy{"Buy one."}, "no {}", "GPU"))), "info string error: no GPU. Buy one.");
}

}  // namespace
}  // namespace tokin::usi
