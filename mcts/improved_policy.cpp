#include "mcts/improved_policy.h"

#include <algorithm>
#include <cmath>

namespace tokin::mcts {
namespace {

// Where every value is near 0, the values alone would not tell a certain loss from a slim chance.
float loss_penalty(const Child& child) { return child.verdict.kind() == Verdict::kLoss ? 30 : 0; }

float log_odds(float value) {
  // Beyond this, differences between a network's values are mostly noise.
  constexpr float kSmallestChance = 0.01F;
  const float chance = std::clamp(value, kSmallestChance, 1 - kSmallestChance);
  return std::log(chance / (1 - chance));
}

}  // namespace

std::vector<float> priors_of(const Node& root) {
  std::vector<float> priors;
  priors.reserve(root.children().size());
  for (const Child& child : root.children()) priors.push_back(child.prior);
  return priors;
}

ImprovedPolicy::ImprovedPolicy(std::span<const float> priors, float temperature)
    : log_policy_(priors.begin(), priors.end()) {
  float total = 0;
  for (float& logit : log_policy_) {
    logit = temperature * std::log(std::max(logit, 1e-30F));
    total += std::exp(logit);
  }
  const float log_total = std::log(total);
  for (float& logit : log_policy_) logit -= log_total;
}

float ImprovedPolicy::position_value(const Node& root) const {
  float visits = 0;
  float visited_weight = 1e-30F;
  float weighted_value = 0;
  for (std::size_t index = 0; index < log_policy_.size(); ++index) {
    const Child& child = root.children()[index];
    if (child.visits == 0) continue;
    visits += static_cast<float>(child.visits);
    const float weight = std::exp(log_policy_[index]);
    visited_weight += weight;
    weighted_value += weight * child.value(0);
  }
  return (root.network_value() + visits * weighted_value / visited_weight) / (1 + visits);
}

std::vector<float> ImprovedPolicy::by_values(const Node& root, float value_scale) const {
  constexpr float kVisitOffset = 50;
  const Children& children = root.children();
  const auto most_visits = static_cast<float>(std::ranges::max_element(children, {}, &Child::visits)->visits);
  const float scale = (kVisitOffset + most_visits) * value_scale;
  const float if_unvisited = position_value(root);
  std::vector<float> logits = log_policy_;
  for (std::size_t index = 0; index < children.size(); ++index) {
    logits[index] += scale * children[index].value(if_unvisited) - loss_penalty(children[index]);
  }
  return logits;
}

std::vector<float> ImprovedPolicy::by_odds(const Node& root, Powers powers) const {
  const Children& children = root.children();
  const auto competes = [](const Child& child) { return child.visits > 0 && child.verdict.kind() != Verdict::kLoss; };
  std::vector<float> logits = log_policy_;
  // In double precision, since the largest powers overflow a float.
  double visited_share = 0;
  double total_weight = 0;
  for (std::size_t index = 0; index < children.size(); ++index) {
    const Child& child = children[index];
    if (child.visits > 0) visited_share += std::exp(double{logits[index]});
    if (!competes(child)) continue;
    logits[index] = powers.policy * logits[index] + powers.odds * log_odds(child.value(0)) +
                    powers.visits * std::log(static_cast<float>(child.visits));
    total_weight += std::exp(double{logits[index]});
  }
  for (std::size_t index = 0; index < children.size(); ++index) {
    const Child& child = children[index];
    logits[index] +=
        competes(child) ? static_cast<float>(std::log(visited_share / total_weight)) : -loss_penalty(child);
  }
  return logits;
}

}  // namespace tokin::mcts
