#pragma once

#include "book/contents.h"
#include "book/leaves.h"

namespace tokin::book {

// YaneuraOu by default ignores a move of less depth.
constexpr int kLeastSearchDepth = 16;

struct SearchedPosition {
  Position position;
  // Best first. Empty until it is searched.
  std::vector<Entry> entries;
};

// A book that is being deepened: its contents, and the graph of their moves. Node i is the contents' position i, and
// edge j its entry j. For one thread at a time.
class Graph {
 public:
  // `draw_score` is what a repetition is worth to Black. The contents must outlive it, and change only through it.
  Graph(Contents& contents, int draw_score);

  std::size_t size() const { return nodes_.size(); }

  // Those that have entries.
  void add(std::span<const SearchedPosition> positions);
  // The `count` most promising positions without a score, but for those that are `under_way`; fewer only if there are
  // no more.
  std::vector<SearchedPosition> pick(std::size_t count, std::span<const SearchedPosition> under_way,
                                     const LeafSettings& settings);
  // Gives the contents the scores of minimax, and replies, depths and counts that fit them.
  void back_up();

 private:
  // Also scores the moves that end the game.
  void make_node(std::uint32_t index);
  void find_roots();
  std::vector<int> depths_of_best_lines(std::span<const BackedValue> values) const;

  Contents& contents_;
  int draw_score_;
  std::vector<GraphNode> nodes_;
  std::vector<GraphRoot> roots_;
};

}  // namespace tokin::book
