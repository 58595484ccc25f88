#include "engine/formats/csa/csa.h"

#include <tuple>

#include "engine/formats/sfen.h"
#include "tests/support/errors.h"
#include "tests/support/random_records.h"

namespace tokin {
namespace {

GameRecord csa_game(const std::string& body) { return parse_csa("V2\nN+alpha\nN-beta\nPI\n+\n" + body); }

TEST(Csa, ReadsFloodgateLines) {
  const GameRecord record = csa_game(
      "'black_rate:alpha+0a1b:3612.5\n+7776FU\nT3\n'** 52 -3334FU +2726FU \xA4\xA2\n-3334FU,T1.25\n'** 61\n"
      "+8822UM\n'** mate\n%TORYO\nT9\n'summary:abnormal:alpha lose:beta win\n");
  EXPECT_EQ(to_usi(record.game()), "startpos moves 7g7f 3c3d 8h2b+");
  EXPECT_THAT(record.ratings, testing::ElementsAre(3612.5, std::nullopt));
  EXPECT_EQ(record.moves[0].score, 52);
  EXPECT_EQ(to_usi(record.moves[0].continuation), "3c3d 2g2f");
  EXPECT_EQ(record.moves[1].score, -61);
  EXPECT_EQ(record.moves[1].milliseconds, 1250);
  EXPECT_EQ(record.moves[2], RecordedMove{.move = parse_usi_move("8h2b+")});
  EXPECT_EQ(record.outcome, (Outcome{Result::kWhiteWins, Ending::kAbnormal}));
}

TEST(Csa, ReadsOldSummariesThatNameWhiteFirst) {
  EXPECT_EQ(csa_game("'summary:illegal kachi:beta lose:alpha win").outcome,
            (Outcome{Result::kBlackWins, Ending::kIllegalMove}));
}

TEST(Csa, ReadsHandicapsAndPieceLists) {
  EXPECT_EQ(to_sfen(parse_csa("PI82HI22KA\n-\n").start), "lnsgkgsnl/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1");
  EXPECT_EQ(to_sfen(parse_csa("P-51OU\nP+53TO00KI\nP-00AL\n+\n").start), "4k4/9/4+P4/9/9/9/9/9/9 b G2r2b3g4s4n4l17p 1");
}

TEST(Csa, ReadsShiftJisAndUtf8DeclaredOrNot) {
  EXPECT_EQ(parse_csa("N+\x90\xE6\x8E\xE8\nPI\n+\n").names[kBlack], "先手");
  EXPECT_EQ(parse_csa("N+先手\nPI\n+\n").names[kBlack], "先手");
  EXPECT_EQ(parse_csa("'CSA encoding=SHIFT_JIS\nN+\x90\xE6\x8E\xE8\nPI\n+\n").names[kBlack], "先手");
}

TEST(Csa, DropsTheFoulThatEndedAGame) {
  const GameRecord record = csa_game("+7776FU\n-3335FU\nT1\n%ILLEGAL_MOVE\n");
  EXPECT_EQ(record.moves.size(), 1);
  EXPECT_EQ(record.outcome, (Outcome{Result::kBlackWins, Ending::kIllegalMove}));
}

TEST(Csa, AKingThatIsTakenOrAnUnknownEndingShowsAFoul) {
  for (const char* rest : {"+3351UM\n", "+3351UM\n%TORYO", "%OUTE_HOUCHI"}) {
    const GameRecord record = csa_game(fmt::format("+7776FU\n-3334FU\n+8833UM\n-8384FU\n{}", rest));
    EXPECT_EQ(record.moves.size(), 3);
    EXPECT_EQ(record.outcome, (Outcome{Result::kBlackWins, Ending::kIllegalMove})) << rest;
  }
}

TEST(Csa, ReadsTheEndingsOfShogiWarsAnd81Dojo) {
  for (const auto& [words, result, ending] : {std::tuple("SENTE_WIN_TIMEOUT", Result::kBlackWins, Ending::kTimeUp),
                                              {"GOTE_WIN_DISCONNECT", Result::kWhiteWins, Ending::kAbnormal},
                                              {"GOTE_WIN_ENTERINGKING", Result::kWhiteWins, Ending::kDeclaration},
                                              {"DRAW_SENNICHI", Result::kDraw, Ending::kRepetition},
                                              {"GOTE_WIN_NEW_WAY", Result::kWhiteWins, Ending::kUnknown},
                                              {"#TIME_UP", Result::kBlackWins, Ending::kTimeUp},
                                              {"#DISCONNECT\n#GOTE_WIN", Result::kWhiteWins, Ending::kAbnormal},
                                              {"%TORYO\n#SENTE_WIN", Result::kBlackWins, Ending::kResignation},
                                              {"#SENNICHITE\n#DRAW", Result::kDraw, Ending::kRepetition}}) {
    EXPECT_EQ(csa_game(fmt::format("+7776FU\n{}", words)).outcome, (Outcome{result, ending})) << words;
  }
}

TEST(Csa, ReadsShogiWarsGameOnOneLine) {
  const GameRecord record = parse_csa("+7776FU,L600\t-3334FU,L598\t+2726FU,L593\tSENTE_WIN_TORYO");
  EXPECT_EQ(to_usi(record.game()), "startpos moves 7g7f 3c3d 2g2f");
  EXPECT_EQ(record.moves[2].milliseconds, 7000);
  EXPECT_EQ(record.outcome, (Outcome{Result::kBlackWins, Ending::kResignation}));
}

TEST(Csa, NamesTheLineOfAFault) {
  EXPECT_ERROR(csa_game("+7775FU\n-3334FU\n%ILLEGAL_MOVE"), "line 6: '+7775FU' is illegal");
  EXPECT_ERROR(csa_game("+7776KI\n%TORYO"), "line 6: '+7776KI' is illegal");
  EXPECT_ERROR(csa_game("\n+7776"), "line 7: '+7776' is not a CSA move");
  EXPECT_ERROR(csa_game("%TORYO\n+7776FU"), "line 7: the move '+7776FU' comes after the end");
  EXPECT_ERROR(parse_csa("P1-KY\n", 40), "line 40: cannot read the pieces");
  EXPECT_ERROR(parse_csa("P+11FU\n+\n"), "line 2: Black's pawn on 1a can never move");
  EXPECT_ERROR(parse_csa("+7776FU\n"), "line 1: the first position is missing");
}

TEST(Csa, KeepsEveryOutcome) {
  for (int ending = 0; ending <= static_cast<int>(Ending::kUnknown); ++ending) {
    for (const Result result : {Result::kDraw, Result::kBlackWins, Result::kWhiteWins}) {
      GameRecord record = test::random_record(ending, 20 + ending);
      record.outcome = {result, static_cast<Ending>(ending)};
      const GameRecord read = parse_csa(to_csa(record));
      EXPECT_EQ(read.moves, record.moves);
      EXPECT_EQ(read.outcome, record.outcome);
    }
  }
}

TEST(Csa, KeepsPositions) {
  for (const Position& position : test::random_positions(3, 100)) {
    EXPECT_EQ(parse_csa(to_csa({.start = position})).start.key(), position.key());
  }
}

TEST(Csa, KeepsUsersTextAsText) {
  GameRecord record{.names = {"a:b, win\n%TORYO", "後手"}, .event = "x,y", .comments = {"summary:toryo:a win:b lose"}};
  record.ratings[kBlack] = -12.5;
  const GameRecord read = parse_csa(to_csa(record));
  EXPECT_THAT(read.names, testing::ElementsAre("a:b, win %TORYO", "後手"));
  EXPECT_EQ(read.ratings, record.ratings);
  EXPECT_EQ(read.event, record.event);
  EXPECT_EQ(read.comments, record.comments);
  EXPECT_EQ(read.outcome, std::nullopt);
}

}  // namespace
}  // namespace tokin
