#include "player/opening_style.h"

#include <gmock/gmock.h>

#include "engine/formats/sfen.h"
#include "player/player.h"
#include "tests/support/fake_evaluator.h"
#include "tests/support/scratch_folder.h"

namespace tokin::player {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

std::vector<std::string> styled(std::string_view game, OpeningStyle style) {
  return usi_words(moves_in_style(parse_game(game), style));
}

TEST(OpeningStyles, ARangingRookSwingsOrPreparesTo) {
  EXPECT_THAT(styled("startpos", OpeningStyle::kRangingRook),
              UnorderedElementsAre("7g7f", "5g5f", "2h5h", "2h6h", "2h7h"));
  EXPECT_THAT(styled("startpos moves 2g2f", OpeningStyle::kRangingRook),
              UnorderedElementsAre("3c3d", "5c5d", "8b5b", "8b4b", "8b3b"));
}

TEST(OpeningStyles, ARookStaysOnItsWing) {
  EXPECT_THAT(styled("startpos", OpeningStyle::kStaticRook), AllOf(Contains("2h3h"), Not(Contains("2h5h"))));
  EXPECT_THAT(styled("startpos moves 2h6h 3c3d", OpeningStyle::kRangingRook),
              AllOf(Contains("5i4h"), Contains("6h7h"), Not(Contains("6h2h"))));
}

TEST(OpeningStyles, TacticsComeFirst) {
  // The horse must be taken back.
  EXPECT_THAT(styled("startpos moves 7g7f 3c3d 9g9f 2b8h+", OpeningStyle::kRangingRook), IsEmpty());
  // Black has left its bishop undefended.
  EXPECT_THAT(styled("startpos moves 7g7f 3c3d 7i6h", OpeningStyle::kRangingRook), Contains("2b8h+"));
  // The pawn must be taken, and after the exchange its file must be guarded.
  EXPECT_THAT(styled("startpos moves 2g2f 3c3d 2f2e 2b3c 2e2d", OpeningStyle::kRangingRook), IsEmpty());
  EXPECT_THAT(styled("startpos moves 2g2f 5c5d 2f2e 3c3d 2e2d 2c2d 2h2d", OpeningStyle::kRangingRook), IsEmpty());
  // There is a mate.
  EXPECT_THAT(styled("sfen 4k4/9/4P4/9/9/9/9/7R1/K8 b G 1", OpeningStyle::kStaticRook), IsEmpty());
}

TEST(OpeningStyles, NothingIsLimitedWithoutARookOrAfterTheOpening) {
  const std::string two_pieces = "sfen lnsgkgsnl/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1";
  EXPECT_THAT(styled(two_pieces, OpeningStyle::kRangingRook), IsEmpty());
  const std::string late = "sfen lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 41";
  EXPECT_THAT(styled(late, OpeningStyle::kStaticRook), IsEmpty());
}

TEST(OpeningStyles, APlayerKeepsToItsStyleAgainstItsBook) {
  const test::ScratchFolder folder;
  Options options{.resources = {.hash_megabytes = 8}};
  options.book = {.own_book = true, .file = folder.write("book.db", "sfen " + to_sfen({}) + "\n2g2f\n").string()};
  std::string move;
  Player player([](const nn::Settings&, const Notify&) { return std::make_unique<test::FakeEvaluator>(); },
                {.on_answer = [&](const Answer& answer) { move = to_usi(answer.move); }});
  const auto first_move = [&](const char* style, int level) {
    options.play = {.skill_level = level, .opening_style = style};
    player.go({.playouts = 20}, options);
    player.wait();
    return move;
  };
  EXPECT_EQ(first_move("static_rook", 20), "2g2f");
  for (const int level : {0, 5, 15, 20}) {
    EXPECT_THAT(styled("startpos", OpeningStyle::kRangingRook), Contains(first_move("ranging_rook", level)));
  }
}

}  // namespace
}  // namespace tokin::player
