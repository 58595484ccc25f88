#pragma once

#include <span>
#include <vector>

#include "mcts/node.h"

namespace tokin::mcts {

std::vector<float> priors_of(const Node& root);
std::vector<float> softmax(std::vector<float> logits);

// The network's policy at the root, shifted by the values that a search has found. After few playouts that says more
// than the visits do. Results are logits, one for each child, and an unvisited move takes the position's value.
class ImprovedPolicy {
 public:
  ImprovedPolicy() = default;
  // The priors must be free of noise. Their temperature is undone: the result must improve on the network's own policy.
  ImprovedPolicy(std::span<const float> priors, float temperature);

  // The completed Q of Danihelka et al., 2022. A whole unit of value is worth `value_scale` logits for each visit of
  // the most visited move, and for 50 more.
  std::vector<float> by_values(const Node& root, float value_scale) const;

  struct Powers {
    float policy;
    float odds;
  };
  // A visited move gets probability^policy * (its odds of winning / the position's odds)^odds. The values partly repeat
  // what the policy knows, so with a policy power of 1 each network trained on this would be sharper than the last.
  std::vector<float> by_odds(const Node& root, Powers powers) const;

 private:
  float position_value(const Node& root) const;

  std::vector<float> log_policy_;
};

}  // namespace tokin::mcts
