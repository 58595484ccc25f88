#pragma once

#include <vector>

#include "engine/rules/position.h"
#include "mcts/node.h"

namespace tokin::mcts {

struct Puct {
  float c_init;
  float c_base;
  float fpu_reduction;
  float virtual_loss;
  bool scales_by_variance;
};

// Visits for one child.
struct Share {
  int child;
  int visits;
};

// Hands out `visits` as that many descents one after another would, and appends the shares. Untried moves become
// children as they get a visit. If the shortlist runs out, the last share is for a child that does not exist yet.
// The caller holds the node's lock, and marks the visits as in flight.
void share_visits(Node& node, int visits, const Puct& puct, const PolicyWeights& weights, std::vector<Share>& shares);

// The same at a root of which the best `lines` moves are wanted. Line k is a search without the k - 1 best moves, and
// its part of the visits falls as 1/k. Hands out nothing if every move is won or lost.
void share_among_lines(const Node& root, int lines, int visits, const Puct& puct, std::vector<Share>& shares);

}  // namespace tokin::mcts
