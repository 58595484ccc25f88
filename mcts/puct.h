#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "engine/rules/position.h"
#include "mcts/node.h"

namespace tokin::mcts {

// Raises counts of visits to one power. Nearly all counts are small, and those are looked up.
class VisitPowers {
 public:
  explicit VisitPowers(float exponent = 1);

  float exponent() const { return exponent_; }
  float operator()(std::int64_t visits) const {
    return visits < std::ssize(powers_) ? powers_[visits] : std::pow(static_cast<float>(visits), exponent_);
  }

 private:
  float exponent_;
  std::array<float, 256> powers_{};
};

// "Selection" in docs/search.md has the formula.
struct Puct {
  float c_init = 0;
  float c_base = 1;
  float fpu_reduction = 0;
  float virtual_loss = 0;
  float mean_weight = 0;
  float variance_power = 0;
  VisitPowers visit_powers;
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
