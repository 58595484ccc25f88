#include <algorithm>

#include "engine/formats/sfen.h"
#include "engine/rules/declaration.h"
#include "tests/support/errors.h"
#include "tests/support/random_games.h"

namespace tokin {
namespace {

bool allows(std::string_view sfen, std::string_view move) { return is_legal(parse_sfen(sfen), parse_usi_move(move)); }

Game repeated(std::string_view start, std::string_view cycle, int times) {
  std::string text(start);
  for (int time = 0; time < times; ++time) text += fmt::format(" {}", cycle);
  return parse_game(text);
}

TEST(Rules, CountsMoveSequences) {
  EXPECT_EQ(perft(Position(), 4), 719731);
  EXPECT_EQ(perft(parse_sfen("R8/2K1S1SSk/4B4/9/9/9/9/9/1L1L1L3 b RBGSNLP3g3n17p 1"), 1), 593);
  EXPECT_EQ(perft(parse_sfen("R8/2K1S1SS1/4B4/9/9/9/9/9/1L1L1L3 b RBGSNLP 1"), 1), kMaxLegalMoves);
}

TEST(Rules, IsLegalAgreesWithTheGeneratorOnAllBitPatterns) {
  for (const Position& position : test::random_positions(1, 300)) {
    std::vector<std::uint16_t> generated;
    std::vector<std::uint16_t> accepted;
    for (const Move move : legal_moves(position)) generated.push_back(move.bits());
    for (int bits = 0; bits < 1 << 16; ++bits) {
      if (is_legal(position, Move::from_bits(bits))) accepted.push_back(bits);
    }
    std::ranges::sort(generated);
    ASSERT_EQ(generated, accepted) << to_sfen(position);
    ASSERT_EQ(count_legal_moves(position), accepted.size());
  }
}

TEST(Rules, PlayingGivesTheSameKeysAsSettingUp) {
  for (const Position& position : test::random_positions(2, 2000)) {
    const Position fresh = parse_sfen(to_sfen(position));
    ASSERT_EQ(fresh.key(), position.key());
    ASSERT_EQ(fresh.setup(), position.setup());
    ASSERT_EQ(fresh.checkers(), position.checkers());
  }
}

TEST(Rules, ForbidsPawnDropMateOnly) {
  EXPECT_FALSE(allows("7nk/9/7G1/9/9/9/9/9/4K4 b P", "P*1b"));
  EXPECT_TRUE(allows("7sk/9/7G1/9/9/9/9/9/4K4 b P", "P*1b"));    // The silver takes it.
  EXPECT_FALSE(allows("R6sk/9/7G1/9/9/9/9/9/4K4 b P", "P*1b"));  // The silver is pinned.
  EXPECT_TRUE(allows("7nk/9/7GP/9/9/9/9/9/4K4 b -", "1c1b"));    // A pushed pawn may mate.
  EXPECT_TRUE(allows("7nk/9/7Gr/9/8L/9/9/9/4K4 b P", "P*1b"));   // The pinned rook takes along its file.
}

TEST(Rules, ForbidsDeadPiecesAndTwoPawns) {
  const std::string_view sfen = "k8/8P/9/7N1/9/9/9/9/K8 b NLP";
  for (const char* move : {"1b1a", "2d3b", "P*5a", "L*5a", "N*5b", "P*1e"}) EXPECT_FALSE(allows(sfen, move)) << move;
  for (const char* move : {"1b1a+", "2d3b+", "P*5b", "L*5b", "N*5c"}) EXPECT_TRUE(allows(sfen, move)) << move;
}

TEST(Rules, DeclarationNeeds28PointsOfBlackAnd27OfWhite) {
  EXPECT_TRUE(can_declare_win(parse_sfen("+R+B+S+N+L+P3/GG2K4/PP7/9/9/9/9/9/4k4 b RB")));
  EXPECT_FALSE(can_declare_win(parse_sfen("+R+B+S+N+L+P3/GG2K4/PP7/9/9/9/9/9/4k4 b R4P")));
  EXPECT_TRUE(can_declare_win(parse_sfen("4K4/9/9/9/9/9/7pp/4k2gg/3+p+l+n+s+b+r w r4p"), kDefaultEnteringKingRule));
  EXPECT_FALSE(can_declare_win(parse_sfen("+R+B+S+N+L+P3/GG2K4/P8/9/9/9/9/9/4k4 b RB9P")));   // Nine pieces.
  EXPECT_FALSE(can_declare_win(parse_sfen("+R+B+S+N+L+P3/GG2K3r/PP7/9/9/9/9/9/4k4 b B9P")));  // In check.
}

// The names of the rules under which the mover may declare.
std::string rules_that_allow(std::string_view sfen) {
  std::string names;
  for (const std::string_view name : kEnteringKingRuleNames) {
    if (can_declare_win(parse_sfen(sfen), entering_king_rule_named(name).value_or(EnteringKingRule::kNone)))
      names += fmt::format("{} ", name);
  }
  return names;
}

TEST(Rules, PiecesOutOfPlayCountForWhiteUnderTheHandicapRules) {
  // White has 10 points on the board, and 10 are out of play.
  const std::string board = "9/4K4/9/9/9/9/+p+p+p+p+p+p+p+p+p/4k3g/9 w ";
  EXPECT_TRUE(can_declare_win(parse_sfen(board + "RB3G4S4N4L2P7p")));
  EXPECT_EQ(rules_that_allow(board + "RB3G4S4N4L3P6p"), "");
  EXPECT_EQ(rules_that_allow(board + "RB3G4S4N4L2P7p"), "CSARule27H ");
  EXPECT_EQ(rules_that_allow(board + "RB3G4S4N3Ll9p"), "CSARule27H ");
  EXPECT_EQ(rules_that_allow(board + "RB3G4S4N2L2l9p"), "CSARule24H CSARule27H ");
  EXPECT_EQ(rules_that_allow("+R+B+S+N+L+P3/GG2K4/PP7/9/9/9/9/9/4k4 b RB2P"), "CSARule27 CSARule27H ");
  EXPECT_EQ(rules_that_allow("+R+B+S+N+L+P3/GG2K4/PP7/9/9/9/9/9/4k4 b RB3P"),
            "CSARule24 CSARule24H CSARule27 CSARule27H ");
}

TEST(Rules, ATryIsALegalStepToTheOtherKingsFirstSquare) {
  EXPECT_EQ(winning_try(parse_sfen("4p4/5K3/9/9/9/9/9/9/k8 b -"), EnteringKingRule::kTry), parse_usi_move("4b5a"));
  EXPECT_EQ(winning_try(parse_sfen("K8/9/9/9/9/9/9/4k4/9 w -"), EnteringKingRule::kTry), parse_usi_move("5h5i"));
  EXPECT_FALSE(winning_try(parse_sfen("r8/5K3/9/9/9/9/9/9/k8 b -"), EnteringKingRule::kTry));
  EXPECT_FALSE(winning_try(parse_sfen("9/5K3/9/9/9/9/9/9/k8 b -"), kDefaultEnteringKingRule));
}

TEST(Referee, DrawsAtTheFourthOccurrence) {
  EXPECT_FALSE(repeated("startpos moves", "2h3h 8b7b 3h2h 7b8b", 2).outcome());
  EXPECT_EQ(repeated("startpos moves", "2h3h 8b7b 3h2h 7b8b", 3).outcome(),
            (Outcome{Result::kDraw, Ending::kRepetition}));
}

TEST(Referee, CountsOccurrencesFarApart) {
  const char* cycles = "2h3h 8b7b 3h4h 7b6b 4h5h 6b5b 5h6h 5b4b 6h7h 4b3b 7h1h 3b9b 1h2h 9b8b 5i5h 5a5b 5h5i 5b5a";
  EXPECT_EQ(parse_game(fmt::format("startpos moves {} 5i4h 5a4b 4h5i 4b5a", cycles)).outcome()->ending,
            Ending::kRepetition);
}

TEST(Referee, PerpetualCheckLosesWhoeverCompletesIt) {
  const Outcome lost = {Result::kWhiteWins, Ending::kPerpetualCheck};
  EXPECT_EQ(repeated("8k/9/9/9/9/9/9/9/K6R1 b - moves", "2i1i 1a2a 1i2i 2a1a", 3).outcome(), lost);
  EXPECT_EQ(repeated("8k/9/9/9/9/9/9/9/K7R w - moves", "1a2a 1i2i 2a1a 2i1i", 3).outcome(), lost);
}

TEST(Referee, OneQuietMoveMakesItAnOrdinaryRepetition) {
  const Game game = repeated("8k/9/9/9/9/9/9/9/K6R1 b - moves 9i9h 1a1b 9h9i 1b1a", "2i1i 1a2a 1i2i 2a1a", 2);
  EXPECT_EQ(game.outcome()->ending, Ending::kRepetition);
  EXPECT_EQ(game.keys_seen(4), std::vector{game.position().key()});
}

TEST(Referee, MateOnTheLastMoveBeatsTheLimit) {
  EXPECT_EQ(parse_game("4k4/9/4P4/9/9/9/9/9/4K4 b G 10 moves G*5b").outcome(10)->ending, Ending::kCheckmate);
  EXPECT_EQ(parse_game("4k4/9/4P4/9/9/9/9/9/4K4 b G 10 moves G*5e").outcome(10)->ending, Ending::kMoveLimit);
  EXPECT_FALSE(parse_game("4k4/9/4P4/9/9/9/9/9/4K4 b G 10").outcome(10));
}

TEST(History, NoticesAPieceGivenAwayForNothing) {
  const Game game = parse_game("8k/9/9/9/9/9/9/9/K8 b P moves P*1b 1a1b 9i9h 1b1a 9h8h 1a2a 8h9i 2a1a");
  EXPECT_FALSE(game.history().repetition().mover_gained_pieces);
  const Game longer = parse_game("8k/9/9/9/9/9/9/9/K8 w P moves 1a2a P*2b 2a2b 9i9h 2b1a 9h9i");
  EXPECT_TRUE(longer.history().repetition().mover_gained_pieces);
}

TEST(Sfen, RoundTripsGames) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Game game = test::random_game(seed, 200);
    EXPECT_EQ(parse_game("position " + to_usi(game)).moves(), game.moves());
  }
}

TEST(Sfen, NamesWhatIsWrong) {
  EXPECT_ERROR(parse_sfen("x"), "1 field");
  EXPECT_ERROR(parse_sfen("9/9 b -"), "9 ranks");
  EXPECT_ERROR(parse_sfen("k8/9/9/9/55/9/9/9/K8 b -"), "rank 5");
  EXPECT_ERROR(parse_sfen("k8/9/9/9/+G8/9/9/9/K8 b -"), "unknown piece");
  EXPECT_ERROR(parse_sfen("k8/9/9/9/9/9/9/9/K8 b 3R"), "3 rooks");
  EXPECT_ERROR(parse_sfen("k8/9/9/9/9/9/9/9/K8 b K"), "hands");
  EXPECT_ERROR(parse_sfen("k7P/9/9/9/9/9/9/9/K8 b -"), "pawn on 1a can never move");
  EXPECT_ERROR(parse_sfen("k8/9/8P/8P/9/9/9/9/K8 b -"), "two pawns on file 1");
  EXPECT_ERROR(parse_sfen("K8/9/9/9/9/9/9/9/K8 b -"), "two kings");
  EXPECT_ERROR(parse_sfen("k7R/9/9/9/9/9/9/9/K8 b -"), "White is in check");
  EXPECT_ERROR(parse_game("startpos moves 7g7f 7c7e"), "move 2: 7c7e is illegal");
}

}  // namespace
}  // namespace tokin
