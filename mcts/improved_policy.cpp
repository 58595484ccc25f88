#include "mcts/improved_policy.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tokin::mcts {
namespace {

// Where every value is near 0, the values alone would not tell a certain loss from a slim chance.
float loss_penalty(const Child& child) { return child.verdict.kind() == Verdict::kLoss ? 30 : 0; }

float log_odds(float value) {
  // Nearer to 1, a float's rounding would show.
  constexpr float kSmallestChance = 1e-5F;
  const float chance = std::clamp(value, kSmallestChance, 1 - kSmallestChance);
  return std::log(chance / (1 - chance));
}

// The weights themselves would overflow at the largest powers.
float log_sum_exp(float first, float second) {
  return std::max(first, second) + std::log1p(std::exp(-std::abs(first - second)));
}

bool competes(const Child& child) { return child.visits > 0 && child.verdict.kind() != Verdict::kLoss; }

// How much of a search's correction to take. Where the game is decided, the values lie too close together to steer
// the visits, which only repeat the flattened priors. In full, each generation would forget more of how to play there.
float trust_in_search(const Children& children) {
  constexpr float kDecidedChance = 0.03F;
  constexpr float kLeastTrust = 1.0F / 3;
  float best = 0;
  for (const Child& child : children) {
    if (competes(child)) best = std::max(best, child.value(0));
  }
  return std::clamp(std::min(best, 1 - best) / kDecidedChance, kLeastTrust, 1.0F);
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
  const float trust = trust_in_search(children);
  std::vector<float> logits = log_policy_;
  float visited_share = 0;
  float log_total_weight = std::numeric_limits<float>::lowest();
  for (std::size_t index = 0; index < children.size(); ++index) {
    const Child& child = children[index];
    if (child.visits > 0) visited_share += std::exp(logits[index]);
    if (!competes(child)) continue;
    const float log_weight = powers.policy * logits[index] + powers.odds * log_odds(child.value(0)) +
                             powers.visits * std::log(static_cast<float>(child.visits));
    logits[index] = std::lerp(logits[index], log_weight, trust);
    log_total_weight = log_sum_exp(log_total_weight, logits[index]);
  }
  for (std::size_t index = 0; index < children.size(); ++index) {
    const Child& child = children[index];
    logits[index] += competes(child) ? std::log(visited_share) - log_total_weight : -loss_penalty(child);
  }
  return logits;
}

}  // namespace tokin::mcts
