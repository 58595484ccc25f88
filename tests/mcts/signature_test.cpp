// Any change of these numbers is a change of the search's behaviour, or of its default settings.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/random_games.h"
#include "tests/support/searches.h"

namespace tokin::mcts {
namespace {

using ::testing::ElementsAre;

int count_proofs(const Node& node) {
  int proofs = 0;
  for (const Child& child : node.children()) {
    proofs += static_cast<int>(child.verdict.is_proven()) + (child.node != nullptr ? count_proofs(*child.node) : 0);
  }
  return proofs;
}

// Searches three positions of one game, as in play: with the extension, and on the tree of the search before.
std::vector<std::string> signature_of(Game game, int width) {
  test::FakeEvaluator evaluator(width);
  Search search;
  std::vector<std::string> signature;
  for (int turn = 0; turn < 3; ++turn) {
    search.start(game, Settings(), {.playouts = 2000, .may_extend = true});
    const Counts counts = test::finish_search(search, evaluator, width);
    test::check_tree(search.tree());
    const std::vector<RootMove> moves = search.root_moves();
    signature.push_back(fmt::format("{} {} {}, {} nodes, {} proofs, {} collisions", to_usi(moves[0].move),
                                    moves[0].visits, moves[1].visits, search.tree().nodes(),
                                    count_proofs(*search.tree().root()), counts.collisions));
    game.play(moves[0].move);
  }
  return signature;
}

TEST(Signature, OfOneLeafAtATime) {
  EXPECT_THAT(signature_of(test::random_game(5, 60), 1),
              ElementsAre("7f7e 172 289, 2996 nodes, 6 proofs, 0 collisions",
                          "9f9g+ 340 473, 3165 nodes, 7 proofs, 0 collisions",
                          "3c4d+ 277 217, 2340 nodes, 0 proofs, 0 collisions"));
}

TEST(Signature, OfAWideSearch) {
  EXPECT_THAT(signature_of(test::random_game(5, 60), 32),
              ElementsAre("N*1d 278 290, 2996 nodes, 6 proofs, 234 collisions",
                          "9f9g+ 845 323, 3272 nodes, 6 proofs, 196 collisions",
                          "5i6h 175 519, 2843 nodes, 2 proofs, 70 collisions"));
}

// Here the mate searches at the leaves and in the tree have much to find.
TEST(Signature, OfAnEndgame) {
  const Game game = parse_game("sfen ln6l/2kpp1g2/1ps2sP2/p1pn4p/3S+B2N1/P5p1P/1PKPPP+p2/2GRGp3/+r7L b Gbsnl2p 83");
  EXPECT_THAT(signature_of(game, 8), ElementsAre("5e6d 774 225, 1954 nodes, 68 proofs, 8 collisions",
                                                 "P*2b 136 522, 2757 nodes, 17 proofs, 46 collisions",
                                                 "G*5f 495 322, 3121 nodes, 15 proofs, 44 collisions"));
}

}  // namespace
}  // namespace tokin::mcts
