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
              ElementsAre("5g5f 281 250, 2974 nodes, 27 proofs, 0 collisions",
                          "9d9e 215 614, 2475 nodes, 19 proofs, 0 collisions",
                          "N*5h 402 260, 2203 nodes, 14 proofs, 0 collisions"));
}

TEST(Signature, OfAWideSearch) {
  EXPECT_THAT(signature_of(test::random_game(5, 60), 32),
              ElementsAre("5g5f 199 265, 1984 nodes, 12 proofs, 346 collisions",
                          "6b5b 844 426, 2288 nodes, 19 proofs, 237 collisions",
                          "N*4i 232 289, 3242 nodes, 32 proofs, 189 collisions"));
}

// Here the mate searches at the leaves and in the tree have much to find.
TEST(Signature, OfAnEndgame) {
  const Game game = parse_game("sfen ln6l/2kpp1g2/1ps2sP2/p1pn4p/3S+B2N1/P5p1P/1PKPPP+p2/2GRGp3/+r7L b Gbsnl2p 83");
  EXPECT_THAT(signature_of(game, 8), ElementsAre("G*8f 1102 602, 2885 nodes, 133 proofs, 39 collisions",
                                                 "S*4d 199 311, 3998 nodes, 103 proofs, 19 collisions",
                                                 "5g5f 659 632, 3250 nodes, 85 proofs, 33 collisions"));
}

}  // namespace
}  // namespace tokin::mcts
