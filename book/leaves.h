#pragma once

#include <unordered_set>

#include "book/book.h"
#include "book/minimax.h"

// Which positions a book should get next. This is drop-out expansion: a line costs what its moves give away and a
// little for each ply, and the cheapest lines come first. Each line is costed twice, with each side as the book's own.
namespace tokin::book {

struct LeafSettings {
  int ply_cost = 5;
  int own_loss_factor = 3;
  int max_ply = Settings::kNoLimit;

  template <class Visit>
  void declare(Visit&& visit) {
    visit("Ply_Cost", ply_cost, 0, 10'000, "What each ply adds to a line's cost. More makes the book wider.");
    visit("Own_Loss_Factor", own_loss_factor, 1, 1000, "How many times a loss counts for the side that has the book.");
    visit("Max_Ply", max_ply, 1, Settings::kNoLimit, "The last move number to search.");
  }
};

struct GraphRoot {
  std::uint32_t node;
  std::uint64_t key;
  // How many plies it counts as lying behind.
  int plies;
};

// A position without a score: the one after the edge, or for a root the node itself.
struct GraphLeaf {
  static constexpr int kNodeItself = -1;

  std::int64_t cost;
  std::uint32_t node;
  int edge;
  std::uint64_t key;

  auto operator<=>(const GraphLeaf&) const = default;
};

struct LeafQuery {
  std::span<const GraphNode> nodes;
  std::span<const BackedValue> values;
  std::span<const GraphRoot> roots;
  // The keys of positions that are not wanted.
  const std::unordered_set<std::uint64_t>& left_out;
};

// Up to `count` different ones, cheapest first. A move without a score gives nothing away. One that is proven to win or
// lose is not followed.
std::vector<GraphLeaf> cheapest_leaves(const LeafQuery& query, const LeafSettings& settings, std::size_t count);

}  // namespace tokin::book
