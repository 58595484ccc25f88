#include "io/text.h"

#include <gtest/gtest.h>

namespace tokin {
namespace {

TEST(Text, AQuoteHasNoControlCodes) { EXPECT_EQ(in_quotes(std::string_view("a\0\x1b[2J\n", 7)), "'a??[2J?'"); }

TEST(Text, EscapeCodesOfEveryKindAreReplaced) {
  EXPECT_EQ(without_control_codes("\x7F|\xC2\x9B|\x1B"), "?|?|?");
  EXPECT_EQ(without_control_codes("\x9B"
                                  "2J"),
            "?2J");
  const std::string harmless = std::string(200, 'x') + "\t曛é";  // The bytes of 曛 end in 9B.
  EXPECT_EQ(without_control_codes(harmless), harmless);
}

TEST(Text, AQuoteIsCutBetweenLetters) {
  const std::string start(118, 'x');
  EXPECT_EQ(in_quotes(start + "歩"), "'" + start + "...'");
  EXPECT_EQ(in_quotes(start + "yz歩"), "'" + start + "yz...'");
}

}  // namespace
}  // namespace tokin
