#include "mcts/gumbel.h"
#include "nn/softmax.h"
#include "tests/support/searches.h"

namespace tokin::mcts {
namespace {

class RootPolicies : public ::testing::Test {
 protected:
  const Node& run(RootPolicy& policy, int playouts) {
    search.start(Game(), {.softmax_temperature = 150},
                 {.playouts = playouts, .may_reuse_tree = false, .root_policy = &policy});
    test::finish_search(search, evaluator);
    return *search.graph().root();
  }

  test::FakeEvaluator evaluator;
  Search search;
  std::mt19937_64 random{1};
};

TEST_F(RootPolicies, NoiseMovesItsShareOfThePriors) {
  const std::mt19937_64 untouched = random;
  RootNoise none(0, random);
  const Children plain = run(none, 0).children();
  EXPECT_EQ(random, untouched);
  RootNoise noise(0.25F, random);
  const Children& noisy = run(noise, 0).children();
  float total = 0;
  float moved = 0;
  for (std::size_t index = 0; index < plain.size(); ++index) {
    EXPECT_GE(noisy[index].prior, 0.7499F * plain[index].prior);
    total += noisy[index].prior;
    moved += std::max(0.0F, noisy[index].prior - plain[index].prior);
  }
  EXPECT_NEAR(total, 1, 1e-5);
  EXPECT_GT(moved, 0.1);
}

TEST_F(RootPolicies, GumbelHalvesItsCandidates) {
  GumbelRoot gumbel({64, 16, 1, 1.5F}, random);
  const Node& root = run(gumbel, 64);
  std::vector<std::uint32_t> visits;
  for (const RootMove& root_move : search.root_moves()) visits.push_back(root_move.visits);
  std::ranges::sort(visits, std::greater());
  visits.resize(17);
  EXPECT_EQ(visits, (std::vector<std::uint32_t>{15, 15, 7, 7, 3, 3, 3, 3, 1, 1, 1, 1, 1, 1, 1, 1, 0}));
  EXPECT_EQ(root.children()[gumbel.winner(root)].visits, 15U);
}

TEST_F(RootPolicies, GumbelsRoundsAreEvenThoughShortlistsAreRenewed) {
  evaluator.logit = [](const Position&, Move) { return 0.0F; };
  GumbelRoot gumbel({400, 4, 1, 1.5F}, random);
  std::vector<std::uint32_t> visits;
  for (const Child& child : run(gumbel, 400).children()) {
    if (child.visits == 0) continue;
    visits.push_back(child.visits);
    EXPECT_GT(std::ssize(child.node->children()), Shortlist::kLength);
  }
  std::ranges::sort(visits);
  EXPECT_EQ(visits, (std::vector<std::uint32_t>{50, 50, 150, 150}));
}

TEST_F(RootPolicies, WithEqualValuesGumbelSamplesThePolicy) {
  const Move favourite = parse_usi_move("7g7f");
  evaluator.value = [](const Position&) { return 0.5F; };
  evaluator.logit = [&](const Position&, Move move) { return move == favourite ? 3.0F : 0.0F; };
  const double expected = std::exp(3) / (std::exp(3) + 29);
  int wins = 0;
  for (int round = 0; round < 1000; ++round) {
    GumbelRoot gumbel({8, 4, 1, 1.5F}, random);
    const Node& root = run(gumbel, 8);
    wins += static_cast<int>(root.children()[gumbel.winner(root)].move == favourite);
    ASSERT_NEAR(nn::softmax(gumbel.improved_logits(root))[0], expected, 1e-3);
  }
  EXPECT_NEAR(wins / 1000.0, expected, 0.05);
}

TEST_F(RootPolicies, GumbelPrefersTheBetterValue) {
  const Piece pawn = Position().piece_on(parse_usi_move("1g1f").from());
  evaluator.value = [&](const Position& position) {
    if (position.piece_on(parse_usi_move("1g1f").to()) != pawn) return 0.5F;
    return position.mover() == kBlack ? 0.8F : 0.2F;
  };
  // No later move reaches the same square, or leaves it.
  evaluator.logit = [](const Position& position, Move move) {
    return position.move_number() > 1 && file_of(move.to()) == 0 ? -30.0F : 0.0F;
  };
  GumbelRoot gumbel({90, 30, 1, 1.5F}, random);
  const Node& root = run(gumbel, 90);
  const int winner = gumbel.winner(root);
  EXPECT_EQ(to_usi(root.children()[winner].move), "1g1f");
  EXPECT_GT(nn::softmax(gumbel.improved_logits(root))[winner], 0.99);
}

TEST(ImprovedPolicyByOdds, SharesTheVisitedMovesProbabilityAnewAndLeavesTheRest) {
  // The policy is 0.64, 0.16, 0.16 and 0.04.
  const std::vector<float> priors = {4.0F / 9, 2.0F / 9, 2.0F / 9, 1.0F / 9};
  const auto root = std::make_unique<Node>(0.5F, MoveRanking({}, {}), PolicyWeights(1));
  root->children() = {{.visits = 2, .estimate = 0.5F}, {.visits = 3, .estimate = 2.0F / 3}, {}, {}};
  const ImprovedPolicy improved(priors, 2);
  const auto expect_policy = [&](ImprovedPolicy::Powers powers, const std::vector<float>& expected) {
    const std::vector<float> policy = nn::softmax(improved.by_odds(*root, powers));
    for (std::size_t index = 0; index < expected.size(); ++index) EXPECT_NEAR(policy[index], expected[index], 1e-5);
  };

  // The weights are 0.8 * 1 * 2 and 0.4 * 4 * 3.
  const ImprovedPolicy::Powers powers{.policy = 0.5F, .odds = 2, .visits = 1};
  expect_policy(powers, {0.2F, 0.6F, 0.16F, 0.04F});
  root->children()[1].estimate = 1;
  expect_policy({.policy = 1, .odds = 100, .visits = 10}, {0, 0.8F, 0.16F, 0.04F});
  root->children()[1].verdict = Verdict::proven(Verdict::kLoss);
  expect_policy(powers, {0.8F, 0, 0.16F, 0.04F});
  root->children()[0].verdict = Verdict::proven(Verdict::kLoss);
  expect_policy(powers, {0, 0, 0.8F, 0.2F});
}

TEST(ImprovedPolicyByOdds, TakesAThirdOfTheCorrectionWhereTheGameIsDecided) {
  const auto root = std::make_unique<Node>(0.5F, MoveRanking({}, {}), PolicyWeights(1));
  const ImprovedPolicy improved(std::vector{8.0F / 9, 1.0F / 9}, 1);
  const auto ratio_at = [&](float first_odds, float second_odds) {
    root->children() = {{.visits = 1, .estimate = first_odds / (1 + first_odds)},
                        {.visits = 1, .estimate = second_odds / (1 + second_odds)}};
    const std::vector<float> logits = improved.by_odds(*root, {.policy = 0, .odds = 1, .visits = 1});
    return std::exp(logits[0] - logits[1]);
  };

  // The policy prefers the first move by 8, and the search the second by 27.
  EXPECT_NEAR(ratio_at(0.1F, 2.7F), 1.0 / 27, 1e-4);
  EXPECT_NEAR(ratio_at(100, 2700), 4.0 / 3, 1e-3);
  EXPECT_NEAR(ratio_at(0.0001F, 0.0027F), 4.0 / 3, 1e-3);
  // One move that keeps the game open is enough.
  EXPECT_NEAR(ratio_at(0.01F, 0.27F), 1.0 / 27, 1e-4);
}

}  // namespace
}  // namespace tokin::mcts
