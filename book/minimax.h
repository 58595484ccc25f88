#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "engine/rules/types.h"

// A book as a graph, and the values that minimax gives it. Scores are from the mover's view.
namespace tokin::book {

constexpr int kNoScore = std::numeric_limits<int>::min();
// Beyond this, sums of scores could overflow.
constexpr int kLargestGraphScore = 1'000'000'000;

struct GraphEdge {
  static constexpr std::uint32_t kOutOfBook = std::numeric_limits<std::uint32_t>::max();

  // Position::key() after the move.
  std::uint64_t key = 0;
  std::uint32_t child = kOutOfBook;
  // As the book or a search gave it.
  int score = kNoScore;
};

struct GraphNode {
  std::vector<GraphEdge> edges;
  int move_number = 1;
  Color mover = kBlack;
  bool in_check = false;
  // Whether any of the edges has a score of its own.
  bool has_score = false;
};

struct BackedValue {
  // kNoScore for a node without a score.
  int score = kNoScore;
  // An edge with that score. Of equal ones, it makes progress where another would go round in a circle.
  int best_edge = 0;
};

// Whether the edge takes its score from its child. If not, it is a leaf and keeps its own.
inline bool leads_to_score(const GraphEdge& edge, std::span<const GraphNode> nodes) {
  return edge.child != GraphEdge::kOutOfBook && nodes[edge.child].has_score;
}

inline int backed_score(const GraphEdge& edge, std::span<const BackedValue> values) {
  const bool is_leaf = edge.child == GraphEdge::kOutOfBook || values[edge.child].score == kNoScore;
  return is_leaf ? edge.score : -values[edge.child].score;
}

// The value of each node when both sides keep to the edges that have scores. Endless play is a draw, worth `draw_score`
// to Black, but a side that from some move on only gives check loses. Takes O(N log N + E) time, plus a walk over the
// lines of checks from each node that has nothing but checks left.
std::vector<BackedValue> minimax(std::span<const GraphNode> nodes, int draw_score);

}  // namespace tokin::book
