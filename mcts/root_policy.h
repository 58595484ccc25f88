#pragma once

#include <optional>
#include <random>
#include <span>
#include <vector>

#include "mcts/node.h"

namespace tokin::mcts {

// Changes how one search explores its root. It is called with the root locked, or not yet shared.
class RootPolicy {
 public:
  virtual ~RootPolicy() = default;

  // Once, when every move has become a child.
  virtual void prepare(Node& root) = 0;
  // The child for the next playout; empty leaves that to PUCT.
  virtual std::optional<int> next_child(const Node& /*root*/) { return std::nullopt; }
};

// Mixes Dirichlet noise into the priors, so that self-play tries moves which the network dislikes.
class RootNoise final : public RootPolicy {
 public:
  RootNoise(float share, std::mt19937_64& random) : share_(share), random_(random) {}

  void prepare(Node& root) override;
  std::span<const float> priors_without_noise() const { return priors_; }

 private:
  float share_;
  std::mt19937_64& random_;
  std::vector<float> priors_;
};

}  // namespace tokin::mcts
