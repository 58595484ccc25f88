#include <gtest/gtest.h>

#include "engine/formats/sfen.h"
#include "review/exchange.h"
#include "review/mates.h"

namespace tokin::review {
namespace {

TEST(Evidence, AMateHasItsShortestLength) {
  // After 50,000 nodes the solver has mates in 23 and 21.
  for (const char* sfen : {"l4k1nl/1+r2bp3/2n+B3p1/p1p1p1S1p/1p5G1/PP1pPR2P/1S1g2g2/9/LNK5L b G2S4Pn2p 1",
                           "8l/4k4/3sp1+Np1/Kn3gp1p/1pppP2P1/3P2P1P/1PS6/2G6/2G+r4L w R2SNL3P2bgnl2p 1"}) {
    const mate::Solution solution = find_mate(Game(parse_sfen(sfen)), Effort::kQuick);
    EXPECT_EQ(solution.line.size(), 13) << sfen;
    EXPECT_TRUE(solution.is_shortest) << sfen;
  }
}

TEST(Evidence, ALinesLastCaptureWinsMaterialBackOnlyIfItIsSafe) {
  std::vector<Move> line;
  for (const char* usi : {"B*4h", "4g4h+", "9i9h", "4h4g", "6i6a+"}) line.push_back(parse_usi_move(usi));
  const auto loss = lasting_loss_in(parse_sfen("3gk4/9/9/9/9/9/5p3/9/K2R5 b B 1"), line, kBlack);
  EXPECT_EQ(loss.value_or(Exchange{}).gains[kBishop], -1);
  EXPECT_FALSE(lasting_loss_in(parse_sfen("3g4k/9/9/9/9/9/5p3/9/K2R5 b B 1"), line, kBlack));
}

}  // namespace
}  // namespace tokin::review
