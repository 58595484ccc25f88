#include "book/minimax.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "book/leaves.h"
#include "engine/formats/score.h"

namespace tokin::book {
namespace {

using TestGraph = std::vector<GraphNode>;

// Even nodes are Black's. A check is answered with a check only towards a later node: shogi has no endless exchange of
// checks. Few different scores make for many ties.
TestGraph random_graph(unsigned seed, std::uint32_t size) {
  std::mt19937 random(seed);
  const auto chance = [&](unsigned percent) { return random() % 100 < percent; };
  const unsigned checks = random() % 70;
  const unsigned links = 40 + random() % 60;
  TestGraph nodes(size);
  for (std::uint32_t index = 0; index < size; ++index) {
    nodes[index].mover = static_cast<Color>(index % 2);
    nodes[index].in_check = chance(checks);
  }
  for (std::uint32_t index = 0; index < size; ++index) {
    for (unsigned count = 1 + random() % 3; count > 0; --count) {
      GraphEdge edge{.key = size + random() % size};
      const std::uint32_t child = random() % (size / 2) * 2 + 1 - index % 2;
      if (chance(links) && !(nodes[index].in_check && nodes[child].in_check && child < index)) edge = {child, child};
      if (chance(90)) edge.score = 10 * static_cast<int>(random() % 9) - 40;
      nodes[index].has_score = nodes[index].has_score || edge.score != kNoScore;
      nodes[index].edges.push_back(edge);
    }
  }
  return nodes;
}

// Tries every line, and ends each where it first repeats a node. Where `choices` has an edge, only that is tried.
class PlainMinimax {
 public:
  PlainMinimax(const TestGraph& nodes, int draw_score) : nodes_(nodes), draw_score_(draw_score) {}

  std::map<std::uint32_t, int> choices;

  int value(std::uint32_t node) {
    if (const auto first = std::ranges::find(line_, node); first != line_.end()) {
      std::array<bool, 2> is_always_checked = {true, true};
      for (auto at = first; at != line_.end(); ++at) is_always_checked[nodes_[*at].mover] &= nodes_[*at].in_check;
      const Color mover = nodes_[node].mover;
      if (is_always_checked[mover]) return kWinningScore;
      if (is_always_checked[opponent(mover)]) return -kWinningScore;
      return mover == kBlack ? draw_score_ : -draw_score_;
    }
    line_.push_back(node);
    int best = kNoScore;
    for (int number = 0; number < std::ssize(nodes_[node].edges); ++number) {
      if (choices.contains(node) && choices[node] != number) continue;
      const GraphEdge& edge = nodes_[node].edges[number];
      const bool is_leaf = edge.child == GraphEdge::kOutOfBook || !nodes_[edge.child].has_score;
      best = std::max(best, is_leaf ? edge.score : -value(edge.child));
    }
    line_.pop_back();
    return best;
  }

 private:
  const TestGraph& nodes_;
  int draw_score_;
  std::vector<std::uint32_t> line_;
};

TEST(Minimax, AgreesWithTryingEveryLine) {
  int forfeits = 0;
  int draws = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    const TestGraph nodes = random_graph(seed, 2 * (2 + seed % 6));
    const int draw_score = std::array{0, 10, -15}[seed / 6 % 3];
    const std::vector<BackedValue> values = minimax(nodes, draw_score);
    PlainMinimax plain(nodes, draw_score);
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
      ASSERT_EQ(values[node].score, nodes[node].has_score ? plain.value(node) : kNoScore) << seed << ' ' << node;
      if (!nodes[node].has_score) continue;
      ASSERT_EQ(backed_score(nodes[node].edges.at(values[node].best_edge), values), values[node].score) << seed;
      forfeits += static_cast<int>(values[node].score == kWinningScore);
      draws += static_cast<int>(std::abs(values[node].score) == 15);
    }
  }
  EXPECT_GT(forfeits, 300);
  EXPECT_GT(draws, 300);
}

TEST(Minimax, TheBestEdgesSecureTheValue) {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    const TestGraph nodes = random_graph(seed, 12);
    const std::vector<BackedValue> values = minimax(nodes, 0);
    for (const Color own : {kBlack, kWhite}) {
      PlainMinimax plain(nodes, 0);
      for (std::uint32_t node = own; node < nodes.size(); node += 2) plain.choices[node] = values[node].best_edge;
      for (std::uint32_t node = own; node < nodes.size(); node += 2) {
        if (!nodes[node].has_score) continue;
        ASSERT_EQ(plain.value(node), values[node].score) << seed << ' ' << node;
      }
    }
  }
}

TEST(Minimax, ALongLineNeedsNoDeepStack) {
  TestGraph nodes(200'000);
  for (std::uint32_t index = 0; index < nodes.size(); ++index) {
    const std::uint32_t child = index + 1 < nodes.size() ? index + 1 : GraphEdge::kOutOfBook;
    nodes[index] = {{{child, child, 77}}, 1, static_cast<Color>(index % 2), false, true};
  }
  EXPECT_EQ(minimax(nodes, 0)[0].score, -77);
}

// The cost of the cheapest line from node 0 to each leaf, by relaxing every edge as often as there are nodes.
std::map<std::uint64_t, std::int64_t> plain_costs(const TestGraph& nodes, const LeafSettings& settings) {
  const std::vector<BackedValue> values = minimax(nodes, 0);
  std::map<std::uint64_t, std::int64_t> leaves;
  const auto lower = [](auto& costs, std::uint64_t key, std::int64_t cost) {
    costs[key] = std::min(costs.emplace(key, cost).first->second, cost);
  };
  for (const Color own : {kBlack, kWhite}) {
    std::map<std::uint64_t, std::int64_t> costs = {{0, 0}};
    for (std::size_t pass = 0; pass < nodes.size(); ++pass) {
      for (const auto& [node, cost] : costs) {
        for (const GraphEdge& edge : nodes[node].edges) {
          const int score = backed_score(edge, values);
          if (score == kWinningScore || score == -kWinningScore) continue;
          const int loss = score == kNoScore ? 0 : values[node].score - score;
          lower(leads_to_score(edge, nodes) ? costs : leaves, edge.key,
                cost + settings.ply_cost + loss * (nodes[node].mover == own ? settings.own_loss_factor : 1));
        }
      }
    }
  }
  return leaves;
}

TEST(Leaves, AreTheCheapestAndEachComesOnce) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    const TestGraph nodes = random_graph(seed, 40);
    if (!nodes[0].has_score) continue;
    const LeafSettings settings{.ply_cost = static_cast<int>(seed % 7)};
    const std::unordered_set<std::uint64_t> left_out = {41, 45, 50};
    std::map<std::uint64_t, std::int64_t> costs = plain_costs(nodes, settings);
    for (const std::uint64_t key : left_out) costs.erase(key);
    const std::size_t count = 1 + seed % 5;
    const std::size_t expected = std::min(count, costs.size());
    const std::array roots = {GraphRoot{0, 0, 0}};
    const std::vector<GraphLeaf> leaves = cheapest_leaves({nodes, minimax(nodes, 0), roots, left_out}, settings, count);
    ASSERT_EQ(leaves.size(), expected) << seed;
    for (const GraphLeaf& leaf : leaves) {
      ASSERT_EQ(nodes[leaf.node].edges[leaf.edge].key, leaf.key);
      ASSERT_EQ(leaf.cost, costs.at(leaf.key)) << seed;
      for (const auto& [key, cost] : costs) ASSERT_LE(leaf.cost, cost) << seed;
      costs.erase(leaf.key);
    }
  }
}

}  // namespace
}  // namespace tokin::book
