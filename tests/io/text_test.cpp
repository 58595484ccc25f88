#include "io/text.h"

#include <gtest/gtest.h>

namespace tokin {
namespace {

TEST(Text, AQuoteHasNoControlCodes) { EXPECT_EQ(in_quotes(std::string_view("a\0\x1b[2J\n", 7)), "'a??[2J?'"); }

TEST(Text, AQuoteIsCutBetweenLetters) {
  const std::string start(118, 'x');
  EXPECT_EQ(in_quotes(start + "歩"), "'" + start + "...'");
  EXPECT_EQ(in_quotes(start + "yz歩"), "'" + start + "yz...'");
}

}  // namespace
}  // namespace tokin
