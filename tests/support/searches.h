#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <map>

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

// Each node with its position.
using GraphCensus = std::map<const mcts::Node*, Position>;

inline void check_node(const mcts::Node& node, const Position& position, GraphCensus& census) {
  if (const auto [known, is_new] = census.emplace(&node, position); !is_new) {
    ASSERT_TRUE(known->second.setup() == position.setup());
    ASSERT_TRUE(node.is_shared());
    return;
  }
  std::uint64_t visits = 0;
  for (const mcts::Child& child : node.children()) {
    ASSERT_TRUE(is_legal(position, child.move));
    ASSERT_EQ(child.in_flight, 0U);
    ASSERT_TRUE(child.estimate >= 0 && child.estimate <= 1);
    visits += child.visits;
    if (child.node == nullptr) continue;
    ASSERT_TRUE(child.verdict.is_open() || child.verdict.is_proven());
    check_node(*child.node, position.after(child.move), census);
  }
  ASSERT_LT(visits, node.visits());
}

// What must hold whenever no playout is under way. It frees the garbage, in which transpositions might have been found.
inline GraphCensus check_graph(mcts::Graph& graph) {
  graph.free_all_garbage();
  GraphCensus census;
  if (graph.root() != nullptr) check_node(*graph.root(), graph.game().position(), census);
  std::int64_t bytes = 0;
  for (const auto& [node, position] : census) bytes += mcts::Graph::bytes_of(*node);
  EXPECT_EQ(std::ssize(census), graph.nodes());
  EXPECT_EQ(bytes, graph.bytes());
  return census;
}

// Each node has the value that the manual defines by its moves, and each move has its node's, unless that is shared.
inline void check_sharp_values(const mcts::Node& node, double sharpness) {
  double weights = 1 / (1 + sharpness / 2.4);
  double sum = weights * node.network_value();
  double best_draw = 0;
  for (const mcts::Child& child : node.children()) {
    if (child.visits == 0) continue;
    const double value = child.value(0);
    const double counted = child.verdict.proves(mcts::Verdict::kLoss) ? 1 : child.visits;
    const double weight = child.weight.get();
    // It is stored as a BFloat16.
    ASSERT_NEAR(weight / (counted * std::exp(sharpness * (value - node.network_value()))), 1, 4e-3);
    weights += weight;
    sum += weight * value;
    if (child.verdict.kind() == mcts::Verdict::kDraw) best_draw = std::max(best_draw, value);
    if (!child.verdict.is_open()) continue;
    if (child.node->visits() == child.visits && !child.node->is_shared()) {
      ASSERT_NEAR(value, 1 - child.node->value(), 1e-5);
      ASSERT_NEAR(value + child.lag.get(), 1 - child.node->playout_mean(), 4e-3 * std::abs(child.lag.get()) + 1e-5);
    }
    check_sharp_values(*child.node, sharpness);
  }
  ASSERT_NEAR(node.value(), std::max(sum / weights, best_draw), 1e-5);
}

}  // namespace tokin::test
