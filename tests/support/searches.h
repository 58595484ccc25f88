#pragma once

#include <gtest/gtest.h>

#include <cmath>

#include "engine/formats/sfen.h"
#include "mcts/worker.h"
#include "tests/support/fake_evaluator.h"

namespace tokin::test {

// On the calling thread, with `width` visits a descent.
inline mcts::Counts finish_search(mcts::Search& search, nn::Evaluator& evaluator, int width = 1) {
  const auto batch = evaluator.make_batch();
  mcts::Worker worker(search);
  mate::Prover prover;
  while (!search.is_finished()) {
    batch->clear();
    worker.gather(*batch, width);
    batch->submit();
    worker.find_mates(prover, /*may_put_off=*/true);
    batch->wait();
    worker.apply(*batch);
  }
  return worker.take_counts();
}

inline std::int64_t root_visits(const mcts::Search& search) {
  std::int64_t visits = 0;
  for (const mcts::RootMove& root_move : search.root_moves()) visits += root_move.visits;
  return visits;
}

struct TreeCensus {
  std::int64_t nodes = 0;
  std::int64_t bytes = 0;
};

inline void check_subtree(const mcts::Node& node, const Position& position, TreeCensus& census) {
  ++census.nodes;
  census.bytes += node.bytes();
  for (const mcts::Child& child : node.children()) {
    ASSERT_TRUE(is_legal(position, child.move));
    ASSERT_EQ(child.in_flight, 0U);
    ASSERT_TRUE(child.value_sum > -1e-6 && child.value_sum < child.visits + 1e-6);
    if (child.node == nullptr) continue;
    std::uint32_t below = 0;
    for (const mcts::Child& reply : child.node->children()) below += reply.visits;
    ASSERT_LT(below, child.visits);
    check_subtree(*child.node, position.after(child.move), census);
  }
}

// What must hold whenever no playout is under way.
inline void check_tree(mcts::Tree& tree) {
  tree.free_all_garbage();
  TreeCensus census;
  if (tree.root() != nullptr) check_subtree(*tree.root(), tree.game().position(), census);
  EXPECT_EQ(census.nodes, tree.nodes());
  EXPECT_EQ(census.bytes, tree.bytes());
}

// The value that the manual defines, from the leaves up.
inline double sharp_value(const mcts::Node& node, double sharpness) {
  double weights = 0.5 * std::exp(sharpness * node.value());
  double sum = weights * node.value();
  for (const mcts::Child& child : node.children()) {
    if (child.visits == 0) continue;
    const double value = child.verdict.is_open() ? 1 - sharp_value(*child.node, sharpness) : child.verdict.value();
    const double weight = (child.verdict.proves(mcts::Verdict::kLoss) ? 1 : child.visits) * std::exp(sharpness * value);
    weights += weight;
    sum += weight * value;
  }
  return sum / weights;
}

inline void check_sharp_values(const mcts::Node& root, double sharpness) {
  for (const mcts::Child& child : root.children()) {
    if (child.visits == 0 || !child.verdict.is_open()) continue;
    EXPECT_NEAR(child.value(0), 1 - sharp_value(*child.node, sharpness), 1e-4);
  }
}

}  // namespace tokin::test
