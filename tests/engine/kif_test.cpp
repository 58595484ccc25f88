#include "engine/formats/kif/kif.h"

#include <random>
#include <tuple>

#include "engine/formats/kif/japanese_notation.h"
#include "engine/formats/kif/kif_writer.h"
#include "engine/formats/sfen.h"
#include "tests/support/errors.h"
#include "tests/support/random_records.h"

namespace tokin {
namespace {

// The moves begin on line 3.
GameRecord kif_game(const std::string& moves, const std::string& handicap = "平手") {
  return parse_kif("手合割：" + handicap + "　　\n手数----指手---------消費時間--\n" + moves);
}

TEST(Kif, ReadsTheMainLineApartFromItsVariations) {
  const GameRecord record = kif_game(
      "1 ７六歩(77) ( 1:05/00:01:05)\n*comment\n2 ３四歩(33)+\n3 ２二角成(88)\n4 同　銀(31)\n5 ４五角打\n6 投了\n\n"
      "変化：2手\n2 ８四歩(83)\n3 投了\n");
  EXPECT_EQ(to_usi(record.game()), "startpos moves 7g7f 3c3d 8h2b+ 3a2b B*4e");
  EXPECT_EQ(record.moves[0].milliseconds, 65'000);
  EXPECT_EQ(record.outcome, (Outcome{Result::kBlackWins, Ending::kResignation}));
}

TEST(Kif, MovesWithoutHeadingsAreReadInBothEncodings) {
  for (const char* text : {"1 ７六歩(77)\n", "1 \x82\x56\x98\x5a\x95\xe0(77)\n"}) {
    EXPECT_EQ(to_usi(parse_kif(text).game()), "startpos moves 7g7f");
  }
}

TEST(Kif, PromotionHasSeveralSpellings) {
  for (const auto& [word, promotes] : {std::pair("成る", true), {"成り", true}, {"成らず", false}, {"ならず", false}}) {
    const GameRecord record = kif_game(fmt::format("▲７六歩 △３四歩 ▲２二角{} △同銀", word));
    EXPECT_EQ(record.moves.at(2).move.promotes(), promotes) << word;
  }
}

TEST(Kif, ANegativeTimeIsLeftOut) {
  EXPECT_EQ(kif_game("1 ７六歩(77) (-1:05/00:01:05)\n").moves[0].milliseconds, std::nullopt);
}

TEST(Kif, WhiteGivesAHandicapAndMovesFirst) {
  for (const auto& [name, ranks] : {std::pair("香落ち", "lnsgkgsn1/1r5b1"),
                                    {"右香落ち", "1nsgkgsnl/1r5b1"},
                                    {"角落ち", "lnsgkgsnl/1r7"},
                                    {"飛車落ち", "lnsgkgsnl/7b1"},
                                    {"飛香落ち", "lnsgkgsn1/7b1"},
                                    {"二枚落ち", "lnsgkgsnl/9"},
                                    {"四枚落ち", "1nsgkgsn1/9"},
                                    {"六枚落ち", "2sgkgs2/9"},
                                    {"八枚落ち", "3gkg3/9"},
                                    {"十枚落ち", "4k4/9"}}) {
    EXPECT_EQ(to_usi(kif_game("1 ３四歩(33)\n", name).game()),
              fmt::format("sfen {}/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1 moves 3c3d", ranks));
  }
}

TEST(Kif, ReadsADiagram) {
  std::string text = "後手の持駒：飛　歩十三\n  ９ ８ ７ ６ ５ ４ ３ ２ １\n+---------------------------+\n";
  text += "| ・ ・ ・ ・v玉 ・ ・ ・v杏|一\n";
  for (int rank = 2; rank < 9; ++rank) text += "| ・ ・ ・ ・ ・ ・ ・ ・ ・|\n";
  text += "| 龍 ・ ・ ・ 王 ・ ・ ・ ・|九\n+---------------------------+\n先手の持駒：金二\n後手番\n";
  EXPECT_EQ(to_sfen(parse_kif(text).start), "4k3+l/9/9/9/9/9/9/9/+R3K4 w 2Gr13p 1");
}

TEST(Kif, ReadsEndings) {
  const auto outcome = [](const std::string& ending) { return kif_game("1 ７六歩(77)\n" + ending).outcome; };
  EXPECT_EQ(outcome("2 切れ負け"), (Outcome{Result::kBlackWins, Ending::kTimeUp}));
  EXPECT_EQ(outcome("2 反則勝ち"), (Outcome{Result::kWhiteWins, Ending::kIllegalMove}));
  EXPECT_EQ(outcome("2 ３五歩(33)\n3 反則勝ち"), (Outcome{Result::kBlackWins, Ending::kIllegalMove}));
  EXPECT_EQ(outcome("2 入玉勝ち"), (Outcome{Result::kBlackWins, Ending::kIllegalMove}));  // The king is at home.
  EXPECT_EQ(outcome("△投了"), (Outcome{Result::kBlackWins, Ending::kResignation}));
  EXPECT_EQ(outcome("まで1手で後手の反則により先手の勝ち"), (Outcome{Result::kBlackWins, Ending::kIllegalMove}));
  EXPECT_EQ(outcome("まで１手で先手の時間切れ負け"), (Outcome{Result::kWhiteWins, Ending::kTimeUp}));
  EXPECT_EQ(outcome("2 接続切れ\nまで1手で先手の勝ち"), (Outcome{Result::kBlackWins, Ending::kAbnormal}));
  EXPECT_EQ(outcome("2 接続切れ\nまで1手で後手の勝ち"), (Outcome{Result::kWhiteWins, Ending::kAbnormal}));
  EXPECT_EQ(outcome("2 ３五歩(33)\n3 二歩"), (Outcome{Result::kBlackWins, Ending::kIllegalMove}));
  EXPECT_EQ(outcome("2 ３五歩(33)\nまで2手で先手の勝ち"), (Outcome{Result::kBlackWins, Ending::kIllegalMove}));
  EXPECT_EQ(outcome("2 ３五歩(33)\n*反則手にて終局"), (Outcome{Result::kBlackWins, Ending::kIllegalMove}));
  EXPECT_EQ(outcome("*時間切れにて終局\n2 ３四歩(33)"), std::nullopt);
  EXPECT_EQ(outcome("まで1手で千日手"), (Outcome{Result::kDraw, Ending::kRepetition}));
  EXPECT_EQ(outcome("まで1手で後手の勝ち"), (Outcome{Result::kWhiteWins, Ending::kUnknown}));
  EXPECT_EQ(outcome("*時間切れ\n2 中断"), (Outcome{Result::kBlackWins, Ending::kTimeUp}));
  EXPECT_EQ(outcome("*時間切れが心配"), std::nullopt);
  EXPECT_EQ(outcome("2 中断"), std::nullopt);
}

std::optional<Result> result_of(const GameRecord& record) {
  return record.outcome ? std::optional(record.outcome->result) : std::nullopt;
}

TEST(Kif, OnlyAWordThatSaysSoNamesTheWinner) {
  const auto result = [](const std::string& sentence) {
    return result_of(parse_kif("先手：上手投げ(800)\n後手：勝ち組 太郎\n▲７六歩\nまで1手で" + sentence));
  };
  for (const char* sentence :
       {"後手・勝又の負け", "後手の勝又が投了", "後手が決勝で敗れた", "後手が勝勢のところ時間切れ",
        "先手の勝ち（後手は決勝進出ならず）", "先手勝", "先手の快勝。次も負けない", "上手投げの勝ち", "勝ち組が投了",
        "先手の勝ち（時間切れ）", "▲の勝利", "先手勝ちで後手は1勝"}) {
    EXPECT_EQ(result(sentence), Result::kBlackWins) << sentence;
  }
  for (const char* sentence : {"後手勝勢", "後手の勝ち筋", "後手は決勝", "後手の3勝2敗ペース"}) {
    EXPECT_EQ(result(sentence), std::nullopt) << sentence;
  }
}

TEST(Kif, AHeaderGivesTheResultThatTheMovesLack) {
  const auto game = [](const std::string& headers, const char* ending = "2 中断") {
    return parse_kif(fmt::format("先手：one 初段\n後手：two\n{}\n1 ７六歩(77)\n{}", headers, ending));
  };
  for (const char* header : {"勝者：△", "勝者：後手", "勝者：two", "敗者：one", "結果：後手の勝ち（投了）",
                             "勝敗：後手勝ち", "勝敗：先手負け", "結果：0-1", "結果：後手", "勝敗：△"}) {
    EXPECT_EQ(result_of(game(header)), Result::kWhiteWins) << header;
    EXPECT_THAT(game(header).warnings, testing::IsEmpty());
  }
  EXPECT_EQ(game("結末：時間切れ\n勝者：▲").outcome, (Outcome{Result::kBlackWins, Ending::kTimeUp}));
  EXPECT_EQ(result_of(game("結果：1/2-1/2")), Result::kDraw);
  EXPECT_EQ(game("", "2 接続切れ勝ち").outcome, (Outcome{Result::kWhiteWins, Ending::kAbnormal}));
  EXPECT_EQ(game("結末：千日手").outcome, (Outcome{Result::kDraw, Ending::kRepetition}));
  EXPECT_EQ(game("結末：中断\n勝者：なし\n結果：勝ち").outcome, std::nullopt);
  EXPECT_THAT(game("勝者：△", "2 投了").warnings, testing::ElementsAre(testing::HasSubstr("contradicts")));
}

TEST(Kif, AKeyThatBeginsLikeAMoveIsAHeader) {
  const GameRecord record = parse_kif("７六歩戦法：あり\n▲２六歩");
  EXPECT_EQ(record.moves.size(), 1);
  ASSERT_EQ(record.headers.size(), 1);
  EXPECT_EQ(record.headers[0].key, "７六歩戦法");
}

TEST(Kif, AKingThatIsTakenEndsTheGameAtTheFoulBeforeIt) {
  const std::string check = "▲７六歩 △３四歩 ▲３三角成 ";
  for (const char* rest : {"△８四歩 ▲５一馬", "△４二玉 ▲同　馬\nまで5手で先手の勝ち", "△８四歩 ▲５一馬 △投了"}) {
    const GameRecord record = kif_game(check + rest);
    EXPECT_EQ(record.moves.size(), 3);
    EXPECT_EQ(record.outcome, (Outcome{Result::kBlackWins, Ending::kIllegalMove})) << rest;
  }
  EXPECT_ERROR(kif_game(check + "△８四歩 ▲２六歩\nまで5手で先手の勝ち"), "'△８四歩' is illegal");
}

TEST(Kif, ReadsLishogisHandicaps) {
  for (const auto& [name, ranks, hand] : {std::tuple("七枚落ち", "3gkgs2/9/ppppppppp", "-"),
                                          {"歩三兵", "4k4/9/9", "3p"},
                                          {"裸玉", "4k4/9/9", "-"},
                                          {"トンボ", "4k4/1r5b1/ppppppppp", "-"},
                                          {"トンボ＋桂香", "ln2k2nl/1r5b1/ppppppppp", "-"},
                                          {"太閤将棋", "lnsgkgsnl/1r5b1/p1ppppppp", "-"},
                                          {"香得", "lnsgkgsn1/1r5b1/ppppppppp", "L"},
                                          {"飛車得", "lnsgkgsnl/7b1/ppppppppp", "R"},
                                          {"三枚得", "1nsgkgsnl/9/ppppppppp", "RBL"},
                                          {"九枚得", "4kg3/9/ppppppppp", "RBG2S2N2L"}}) {
    const GameRecord record = kif_game("", name);
    EXPECT_EQ(to_sfen(record.start), fmt::format("{}/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w {} 1", ranks, hand));
    EXPECT_EQ(parse_kif(to_kif(record)).start.key(), record.start.key()) << name;
  }
}

TEST(Kif, AnyKeyAndValueIsAHeader) {
  for (const std::string key : {"備考", "先手番号", "変化手順", "先手の囲い", "81Dojo ID"}) {
    for (const std::string value : {"▲７六歩 △３四歩", "金", "10:30"}) {
      const GameRecord record = parse_kif(fmt::format("{}：{}\n▲７六歩", key, value));
      ASSERT_EQ(record.headers.size(), 1) << key << value;
      EXPECT_EQ(record.headers[0].key + record.headers[0].value, key + value);
      EXPECT_THAT(record.warnings, testing::IsEmpty());
    }
  }
}

TEST(Kif, AFaultInAVariationCostsOnlyItsRest) {
  const GameRecord record = kif_game(
      "1 ７六歩(77)\n2 ３四歩(33)\n変化：2手\n2 ８四歩(83)\n3 ７四歩(76)\n4 ８五歩(84)\n変化：4手\n4 ９四歩(93)\n"
      "変化：1手\n1 ２六歩(27)\n");
  ASSERT_EQ(record.variations.size(), 2);
  EXPECT_EQ(to_usi(record.variations[0].play.game().moves()), "8c8d");
  EXPECT_EQ(to_usi(record.variations[1].play.game()), "startpos moves 2g2f");
  EXPECT_THAT(record.warnings, testing::ElementsAre(testing::HasSubstr("line 7: '3 ７四歩(76)' is illegal")));
}

TEST(Kif, AStrayVariationAmongTheHeadersHidesNoMoves) {
  EXPECT_EQ(parse_kif("変化：2手\n手合割：平手\n1 ７六歩(77)\n").moves.size(), 1);
}

TEST(Kif, RandomTreesOfVariationsSurviveWriting) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    GameRecord record = test::random_record(seed, 30);
    record.outcome = {static_cast<Result>(seed % 3), static_cast<Ending>(seed % 10)};
    if (record.outcome->ending == Ending::kDeclaration) record.outcome.reset();
    std::vector<Move> path = record.game().moves();
    while (record.variations.size() < 8) {
      path.resize(random() % path.size());
      Position position;
      for (const Move move : path) position.play(move);
      record.variations.push_back({path.size(), {.start = position}});
      for (int count = 0; count < 4; ++count, position.play(path.back())) {
        const MoveList moves = legal_moves(position);
        path.push_back(moves[static_cast<int>(random() % moves.size())]);
        record.variations.back().play.moves.push_back({.move = path.back(), .comment = "c\n", .bookmarks = "b\n"});
      }
    }
    for (const std::string& text : {to_kif(record), to_ki2(record)}) {
      const GameRecord read = parse_kif(text);
      EXPECT_EQ(result_of(read), result_of(record));
      ASSERT_EQ(read.variations.size(), record.variations.size());
      for (std::size_t index = 0; index < read.variations.size(); ++index) {
        EXPECT_EQ(read.variations[index].play.start.key(), record.variations[index].play.start.key());
        EXPECT_EQ(read.variations[index].play.moves, record.variations[index].play.moves);
      }
    }
  }
}

TEST(Kif, NamesTheLineOfAFault) {
  EXPECT_ERROR(kif_game("1 ７五歩(77)\n2 投了"), "line 3: '1 ７五歩(77)' is illegal");
  EXPECT_ERROR(kif_game("1 ７六\n"), "line 3: '1 ７六' is not a move");
  EXPECT_ERROR(kif_game("▲５八金\n"), "line 3: '▲５八金' could be any of 4i5h 6i5h");
  EXPECT_ERROR(kif_game("▲７六歩 ▲３四歩\n"), "line 3: '▲３四歩' is illegal");
  EXPECT_ERROR(kif_game("▲３八金右\n"), "line 3: '▲３八金右' is illegal");
  EXPECT_ERROR(kif_game("1 ７六歩(77)\n次は ３四歩(33)\n"), "line 4: cannot read the moves");
  EXPECT_ERROR(parse_kif("誰かの持駒：角\n"), "line 1: cannot read the hand");
  EXPECT_ERROR(kif_game("1 ７六歩(77)\n3 ２六歩(27)\n"), "line 4: move 3 follows move 1");
  EXPECT_ERROR(kif_game("", "その他"), "line 2: the handicap 'その他' is unknown");
  EXPECT_ERROR(parse_kif("hello\n"), "this is not KIF");
}

TEST(Kif, HandicapsHaveSeveralSpellings) {
  for (const auto& [name, usual] : {std::pair("飛落ち", "飛車落ち"),
                                    {"角行落", "角落ち"},
                                    {"飛車香落ち", "飛香落ち"},
                                    {"２枚落ち", "二枚落ち"},
                                    {"10枚落", "十枚落ち"},
                                    {"香落ち(右)", "右香落ち"},
                                    {"五枚落ち（左）", "左五枚落ち"},
                                    {"左香落ち", "香落ち"}}) {
    EXPECT_EQ(kif_game("", name).start.key(), kif_game("", usual).start.key()) << name;
  }
}

// Two kings, and a Black gold on 5e.
std::string bare_diagram() {
  std::string text = "| ・ ・ ・ ・v玉 ・ ・ ・ ・|\n";
  for (int rank = 2; rank < 9; ++rank) text += fmt::format("| ・ ・ ・ ・ {} ・ ・ ・ ・|\n", rank == 5 ? "金" : "・");
  return text + "| ・ ・ ・ ・ 玉 ・ ・ ・ ・|\n";
}

TEST(Kif, HandsAndTheSideToMoveHaveSeveralSpellings) {
  for (const auto& [lines, fields] : {std::pair("先手持駒:歩18\n後手の持ち駒　角、金２", "b 18Pb2g 1"),
                                      {"☗の持駒：歩十 香二\n☖持駒：なし\n手番：後手", "w 2L10P 1"},
                                      {"持駒：金三\n玉方の持駒：残り全部", "b 3G2r2b4s4n4l18p 1"},
                                      {"△５二玉", "w - 1"},
                                      {"12 ５二玉(51)", "w - 12"},
                                      {"手合割：角落ち", "w - 1"},
                                      {"手数＝8  △５四歩  まで\n後手の持駒：なし\n▲同　金", "b - 9"}}) {
    EXPECT_EQ(to_sfen(parse_kif(bare_diagram() + lines).start), fmt::format("4k4/9/9/9/4G4/9/9/9/4K4 {}", fields));
  }
}

TEST(Kif, ABareMoveIsADropOnlyIfNoPieceCanMakeItOrOthersGiveOrigins) {
  const auto moves = [](const char* text) {
    return to_usi(parse_kif("先手の持駒：金\n" + bare_diagram() + text).game().moves());
  };
  EXPECT_EQ(moves("▲５四金"), "5e5d");
  EXPECT_EQ(moves("▲１四金"), "G*1d");
  EXPECT_EQ(moves("1 ５四金\n2 ４一玉(51)"), "G*5d 5a4a");
}

TEST(Kif, LeftAndRightPassOverAPieceThatItsMotionWouldName) {
  const Position position = parse_sfen("4k4/9/9/9/3G1G3/5G3/9/9/4K4 b - 1");
  std::string_view text = "５五金右";
  EXPECT_EQ(to_usi(japanese::moves_that_fit(japanese::take_move(text).value_or(japanese::WrittenMove{}), position,
                                            kNoSquare)),
            "4e5e");
}

TEST(Kif, AGameOfHeadersAloneIsNotLostInSilence) {
  EXPECT_THAT(parse_kif("先手：a\n\n先手：b\n▲７六歩").warnings,
              testing::ElementsAre(testing::HasSubstr("line 3: the player 'a' is left out")));
}

TEST(Kif, AColonDoesNotHideMovesOrAHand) {
  for (const std::string line :
       {"指し手：▲７六歩 △３四歩", "先手の持ちゴマ：角　歩二", "初手 ７六フ ( 0:01/00:00:01)"}) {
    EXPECT_THAT(parse_kif(line + "\n手合割：平手").warnings, testing::ElementsAre(testing::HasSubstr("is left out")))
        << line;
  }
  EXPECT_ERROR(kif_game("1 ７六歩(77)\n2手:３四歩(33)\n"), "line 4: cannot read the moves");
  EXPECT_THAT(parse_kif("戦型：４五角戦法\n先手の囲い：金無双\n場所：\n手合割：平手").warnings, testing::IsEmpty());
}

TEST(Kif, WhatIsLeftOutGetsAWarning) {
  for (const auto& [rest, warning] : {std::pair("2 雨天順延", "line 4: the ending '雨天順延' is unknown"),
                                      {"2 投了\n実は ３四歩", "line 5: '実は ３四歩' is not understood"},
                                      {"まで9手で先手の勝ち", "counts more moves than there are"},
                                      {"2 投了\nまで1手で後手の勝ち", "contradicts the ending before it"},
                                      {"2 ３五歩(33)\n3 反則勝ち", "White loses by it"}}) {
    const GameRecord record = kif_game(fmt::format("1 ７六歩(77)\n{}", rest));
    EXPECT_EQ(record.moves.size(), 1);
    EXPECT_THAT(record.warnings, testing::ElementsAre(testing::HasSubstr(warning)));
  }
}

}  // namespace
}  // namespace tokin
