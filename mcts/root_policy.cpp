#include "mcts/root_policy.h"

#include <numeric>

#include "mcts/improved_policy.h"

namespace tokin::mcts {

void RootNoise::prepare(Node& root) {
  // Dirichlet's alpha is this over the number of moves, so that the noise favours a handful however many there are.
  constexpr double kConcentration = 10;
  priors_ = priors_of(root);
  if (share_ == 0) return;
  Children& children = root.children();
  std::gamma_distribution<double> gamma(kConcentration / static_cast<double>(children.size()));
  std::vector<double> noise(children.size());
  for (double& weight : noise) weight = gamma(random_) + 1e-30;
  const double total = std::accumulate(noise.begin(), noise.end(), 0.0);
  for (std::size_t index = 0; index < children.size(); ++index) {
    children[index].prior += share_ * (static_cast<float>(noise[index] / total) - children[index].prior);
  }
}

}  // namespace tokin::mcts
