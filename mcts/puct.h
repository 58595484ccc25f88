#pragma once

#include "engine/rules/position.h"
#include "mcts/node.h"

namespace tokin::mcts {

struct Puct {
  float c_init;
  float c_base;
  float fpu_reduction;
  float virtual_loss;
};

// Visits for one child.
struct Share {
  int child;
  int visits;
};

// Hands out `visits` as that many descents one after another would, and appends the shares. Untried moves become
// children as they get a visit. The caller holds the node's lock, and marks the visits as in flight.
void share_visits(Node& node, const Position& position, int visits, const Puct& puct, const PolicyWeights& weights,
                  float draw_value, std::vector<Share>& shares);

}  // namespace tokin::mcts
