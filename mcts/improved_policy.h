#pragma once

#include <span>
#include <vector>

#include "mcts/node.h"

namespace tokin::mcts {

std::vector<float> priors_of(const Node& root);

// The network's policy at the root, shifted by what a search has found. After few playouts that says more than the
// visits alone. Results are logits, one for each child.
class ImprovedPolicy {
 public:
  ImprovedPolicy() = default;
  // The priors must be free of noise. Their temperature is undone: the result must improve on the network's own policy.
  ImprovedPolicy(std::span<const float> priors, float temperature);

  // The completed Q of Danihelka et al., 2022. A whole unit of value is worth `value_scale` logits for each visit of
  // the most visited move, and for 50 more. An unvisited move takes the position's value.
  std::vector<float> by_values(const Node& root, float value_scale) const;

  struct Powers {
    float policy;
    float odds;
    float visits;
  };
  // The visited moves share what the policy gives them together, each by probability^policy * (odds of winning)^odds *
  // visits^visits. The others keep their probabilities: any loss would grow with each network that is trained on this.
  // In a decided game the result stays nearer to the policy.
  std::vector<float> by_odds(const Node& root, Powers powers) const;

 private:
  float position_value(const Node& root) const;

  std::vector<float> log_policy_;
};

}  // namespace tokin::mcts
