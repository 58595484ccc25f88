#include "mcts/shortlist.h"

#include <map>

#include "engine/rules/legality.h"
#include "tests/support/random_games.h"
#include "tests/support/searches.h"

namespace tokin::mcts {
namespace {

bool declines_promotion(const Position& position, Move move) {
  if (move.is_drop() || move.promotes()) return false;
  const PieceType type = type_of(position.piece_on(move.from()));
  return only_gains_by_promoting(type) && may_promote(position.mover(), type, move.from(), move.to());
}

class Shortlists : public ::testing::Test {
 protected:
  // Each node's children are its likeliest moves, in order, with the priors of a softmax over all its moves. Returns
  // the most that a node below the root has.
  std::size_t check_children() {
    std::size_t most = 0;
    for (const auto& [node, position] : test::check_graph(search.graph())) {
      const MoveList legal = legal_moves(position);
      std::vector<std::pair<Move, double>> moves;
      double total = 0;
      float largest = -1000;
      for (const Move move : legal) largest = std::max(largest, logit(position, move));
      for (const Move move : legal) {
        const float below = std::max(logit(position, move) - largest, nn::decode_logit(nn::kLargestLogitCode));
        total += moves.emplace_back(move, std::exp(below / hundredths(settings.softmax_temperature))).second;
      }
      std::ranges::stable_sort(moves, std::greater{}, &std::pair<Move, double>::second);
      const Children& children = node->children();
      for (std::size_t index = 0; index < children.size(); ++index) {
        EXPECT_EQ(children[index].move, moves.at(index).first);
        EXPECT_NEAR(children[index].prior, moves[index].second / total, 1e-5);
      }
      EXPECT_EQ(node->has_untried_move(), children.size() < moves.size());
      if (node != search.graph().root()) most = std::max(most, children.size());
    }
    return most;
  }

  // In whole steps of the logits' codes, with many equals.
  static float logit(const Position& position, Move move) {
    if (declines_promotion(position, move)) return -30;
    const float noise = test::FakeEvaluator::noise(position.key(), move.bits());
    return std::floor(16 * noise * noise * noise) / 4;
  }

  void SetUp() override { evaluator.logit = logit; }

  test::FakeEvaluator evaluator{32};
  Settings settings{.c_init = 300, .c_init_root = 10};
  Search search;
};

TEST_F(Shortlists, AreRenewedAsOftenAsANodeNeeds) {
  for (const int width : {1, 32}) {
    search.start(test::random_game(width, 30), settings, {.playouts = 3000});
    test::finish_search(search, evaluator, width);
    EXPECT_EQ(search.playouts(), 3000);
    EXPECT_GT(check_children(), 3U * Shortlist::kLength) << width;
  }
}

TEST_F(Shortlists, ARenewalThatFailedIsMadeAgain) {
  search.start(Game(), settings, {.playouts = 3000});
  const auto batch = evaluator.make_batch();
  Worker worker(search);
  for (int round = 0; !search.is_finished(); ++round) {
    batch->clear();
    worker.fill(*batch, evaluator.batch_size(), /*refills_cache_hits=*/false);
    if (round % 2 == 0) {
      worker.abandon();
    } else {
      worker.apply(*batch);
    }
  }
  EXPECT_GT(check_children(), 3U * Shortlist::kLength);
}

TEST_F(Shortlists, ADescentThatRunsOutOfMemoryLeavesNothingInFlight) {
  std::map<std::uint64_t, int> evaluations;
  // A position's second evaluation is its first renewal, unless its batch was abandoned.
  evaluator.value = [&](const Position& position) {
    if (++evaluations[position.key()] == 2) throw std::bad_alloc();
    return 0.5F;
  };
  const auto batch = evaluator.make_batch();
  Worker worker(search);
  search.start(Game(), settings, {});
  while (search.playouts() < 3000) {
    batch->clear();
    try {
      worker.fill(*batch, 4, /*refills_cache_hits=*/false);
      worker.apply(*batch);
    } catch (const std::bad_alloc&) {
      worker.abandon();
    }
  }
  EXPECT_GT(check_children(), 3U * Shortlist::kLength);
}

// The clock would take a root with few moves for a forced one.
TEST_F(Shortlists, AReusedRootHasEveryMoveAtOnceAndEveryPriorBeforeItsPlayouts) {
  Game game;
  for (const int playouts : {40, 0, 40}) {
    search.start(game, settings, {.playouts = playouts});
    if (!game.moves().empty()) {
      EXPECT_FALSE(search.is_root_ready());
      EXPECT_EQ(std::ssize(search.root_moves()), legal_moves(game.position()).size());
    }
    test::finish_search(search, evaluator);
    EXPECT_FALSE(search.graph().root()->has_untried_move());
    EXPECT_EQ(search.is_continuation(), !game.moves().empty());
    check_children();
    game.play(search.root_moves()[0].move);
  }
}

}  // namespace
}  // namespace tokin::mcts
