#include <gtest/gtest.h>

#include "engine/formats/sfen.h"
#include "review/review.h"

namespace tokin::review {
namespace {

TEST(Loss, InAnEvenGameIsTheDifference) { EXPECT_FLOAT_EQ(loss_of(0.995F, 0.959F, 0.5F), 0.995F - 0.959F); }

TEST(Loss, InAHandicapGameCountsAsIfThePlayersWereMatched) {
  EXPECT_EQ(mark_of_loss(loss_of(0.995F, 0.959F, 0.995F)), Mark::kBlunder);
  EXPECT_EQ(mark_of_loss(loss_of(0.041F, 0.005F, 0.005F)), Mark::kBlunder);
  // Throwing the whole lead away is no less bad for it, and a game that stays won has no mistakes.
  EXPECT_GE(loss_of(0.95F, 0.15F, 0.995F), 0.95F - 0.15F);
  EXPECT_EQ(mark_of_loss(loss_of(0.999F, 0.998F, 0.995F)), Mark::kNone);
  EXPECT_EQ(loss_of(0.9F, 0.9F, 0.995F), 0);
}

TEST(Loss, AHandicapIsKnownByTheStart) {
  const auto starts_handicap = [](std::string_view sfen) { return is_handicap(parse_game(sfen).start()); };
  EXPECT_FALSE(starts_handicap("startpos"));
  EXPECT_FALSE(starts_handicap("sfen 3sks3/9/4S4/9/9/8B/9/9/K8 b S 1"));
  EXPECT_TRUE(starts_handicap("sfen 4k4/9/9/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w 3p 1"));
  EXPECT_TRUE(starts_handicap("sfen lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/9/LNSGKGSNL b - 1"));
}

TEST(Loss, AHandicapIsKnownInMidGameByItsMissingPieces) {
  const auto ends_in_handicap = [](std::string_view line) { return is_handicap(parse_game(line).position()); };
  EXPECT_FALSE(ends_in_handicap("startpos moves 7g7f 3c3d 8h2b+"));
  EXPECT_TRUE(
      ends_in_handicap("sfen 3gkg3/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1 moves 4a3b 7g7f 6a7b 8h3c+ 3b3c"));
}

}  // namespace
}  // namespace tokin::review
