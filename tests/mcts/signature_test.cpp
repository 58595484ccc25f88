// Any change of these numbers is a change of the search's behaviour, or of its default settings.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/random_games.h"
#include "tests/support/searches.h"

namespace tokin::mcts {
namespace {

using ::testing::ElementsAre;

int count_proofs(const test::GraphCensus& census) {
  int proofs = 0;
  for (const auto& [node, position] : census) {
    for (const Child& child : node->children()) proofs += static_cast<int>(child.verdict.is_proven());
  }
  return proofs;
}

// Searches three positions of one game, as in play: with the extension, and on the tree of the search before.
std::vector<std::string> signature_of(Game game, int width) {
  test::FakeEvaluator evaluator(width);
  evaluator.logit = test::FakeEvaluator::transposing_logit;
  Search search;
  std::vector<std::string> signature;
  for (int turn = 0; turn < 3; ++turn) {
    search.start(game, Settings(), {.playouts = 2000, .may_extend = true});
    const Counts counts = test::finish_search(search, evaluator, width);
    const int proofs = count_proofs(test::check_graph(search.graph()));
    const std::vector<RootMove> moves = search.root_moves();
    signature.push_back(fmt::format("{} {} {}, {} nodes, {} proofs, {} collisions", to_usi(moves[0].move),
                                    moves[0].visits, moves[1].visits, search.graph().nodes(), proofs,
                                    counts.collisions));
    game.play(moves[0].move);
  }
  return signature;
}

TEST(Signature, OfOneLeafAtATime) {
  EXPECT_THAT(signature_of(test::random_game(5, 60), 1),
              ElementsAre("3c1e+ 516 169, 1992 nodes, 9 proofs, 0 collisions",
                          "6b5b 1055 276, 2525 nodes, 10 proofs, 0 collisions",
                          "7i8h 325 398, 3403 nodes, 22 proofs, 0 collisions"));
}

TEST(Signature, OfAWideSearch) {
  EXPECT_THAT(signature_of(test::random_game(5, 60), 32),
              ElementsAre("5g5f 356 141, 1981 nodes, 15 proofs, 369 collisions",
                          "6b5b 893 375, 2477 nodes, 31 proofs, 385 collisions",
                          "3c4b+ 772 196, 3343 nodes, 78 proofs, 424 collisions"));
}

// Here the mate searches at the leaves and in the tree have much to find.
TEST(Signature, OfAnEndgame) {
  const Game game = parse_game("sfen ln6l/2kpp1g2/1ps2sP2/p1pn4p/3S+B2N1/P5p1P/1PKPPP+p2/2GRGp3/+r7L b Gbsnl2p 83");
  EXPECT_THAT(signature_of(game, 8), ElementsAre("8g8f 1298 68, 1928 nodes, 90 proofs, 24 collisions",
                                                 "S*4d 734 467, 4248 nodes, 65 proofs, 18 collisions",
                                                 "9f9e 906 371, 2801 nodes, 27 proofs, 13 collisions"));
}

}  // namespace
}  // namespace tokin::mcts
