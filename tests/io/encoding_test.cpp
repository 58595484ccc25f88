#include "io/encoding.h"

#include <gtest/gtest.h>

#include <random>

namespace tokin {
namespace {

TEST(Encoding, Utf8StaysAndShiftJisIsConverted) {
  for (const std::string text : {"", "plain", "C:\\将棋\\表.onnx", "先手：髙橋\r\n後手：ﾃｽ\n", "N+ﾃｽ\nN-後手"}) {
    EXPECT_EQ(to_utf8(text), text);
    EXPECT_EQ(to_utf8(to_shift_jis(text)), text);
  }
  EXPECT_EQ(to_utf8("é 𠮷"), "é 𠮷");
  EXPECT_EQ(to_utf8("\x90\xE6\x8E\xE8"), "先手");
}

TEST(Encoding, ADamagedByteSpoilsOnlyItself) {
  EXPECT_EQ(to_utf8("先手：\xFF羽生\n後手：藤\xE4\xBA"), "先手：?羽生\n後手：藤??");
}

TEST(Encoding, LinesMayDiffer) { EXPECT_EQ(to_utf8("先手\n" + to_shift_jis("後手\n") + "歩"), "先手\n後手\n歩"); }

TEST(Encoding, AnyBytesBecomeUtf8WithTheSameLines) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string bytes = trial % 2 == 0 ? "先手後手" : "";
    for (unsigned count = random() % 12; count > 0; --count) bytes += static_cast<char>(random());
    const std::string text = to_utf8(bytes + "\nend");
    EXPECT_TRUE(text.ends_with("\nend"));
    EXPECT_EQ(to_utf8(text), text);
  }
}

}  // namespace
}  // namespace tokin
