#include "mcts/gumbel.h"

#include <bit>
#include <cmath>
#include <numeric>

namespace tokin::mcts {

void GumbelRoot::prepare(Node& root) {
  logits_.clear();
  noise_.clear();
  for (const Child& child : root.children()) {
    logits_.push_back(parameters_.temperature * std::log(std::max(child.prior, 1e-30F)));
    noise_.push_back(static_cast<float>(std::extreme_value_distribution<double>()(random_)));
  }
  candidates_.resize(logits_.size());
  std::iota(candidates_.begin(), candidates_.end(), 0);
  rank_candidates(root, 0);
  // Half of the playouts at most go into the first look at each.
  const int wanted = std::clamp(parameters_.playouts / 2, 1, parameters_.candidates);
  candidates_.resize(std::min<std::size_t>(candidates_.size(), wanted));
  rounds_left_ = static_cast<int>(std::bit_width(candidates_.size() - 1));
  playouts_left_ = parameters_.playouts;
  start_round();
}

void GumbelRoot::start_round() {
  const auto count = static_cast<int>(candidates_.size());
  left_in_round_ = count * std::max(1, playouts_left_ / std::max(1, rounds_left_--) / count);
  turn_ = 0;
}

std::optional<int> GumbelRoot::next_child(const Node& root, float draw_value) {
  if (left_in_round_ == 0) {
    rank_candidates(root, draw_value);
    if (candidates_.size() > 2) candidates_.resize((candidates_.size() + 1) / 2);
    start_round();
  }
  --left_in_round_;
  --playouts_left_;
  return candidates_[turn_++ % candidates_.size()];
}

int GumbelRoot::winner(const Node& root, float draw_value) {
  rank_candidates(root, draw_value);
  if (root.children()[candidates_[0]].verdict.kind() == Verdict::kLoss) {
    // Every move that was drawn loses, so any other is worth a try.
    candidates_.resize(logits_.size());
    std::iota(candidates_.begin(), candidates_.end(), 0);
    rank_candidates(root, draw_value);
  }
  return candidates_[0];
}

void GumbelRoot::rank_candidates(const Node& root, float draw_value) {
  const std::vector<float> logits = improved_logits(root, draw_value);
  std::ranges::stable_sort(candidates_, std::greater(), [&](int index) { return logits[index] + noise_[index]; });
}

std::vector<float> GumbelRoot::improved_logits(const Node& root, float draw_value) const {
  constexpr float kVisitOffset = 50;
  constexpr float kLossPenalty = 30;
  const std::vector<Child>& children = root.children();
  float visits = 0;
  float most_visits = 0;
  float visited_weight = 1e-30F;
  float weighted_value = 0;
  for (std::size_t index = 0; index < children.size(); ++index) {
    const Child& child = children[index];
    if (child.visits == 0) continue;
    visits += static_cast<float>(child.visits);
    most_visits = std::max(most_visits, static_cast<float>(child.visits));
    const float weight = std::exp(logits_[index]);
    visited_weight += weight;
    weighted_value += weight * child.value(draw_value, 0);
  }
  const float position_value = (root.value() + visits * weighted_value / visited_weight) / (1 + visits);
  const float scale = (kVisitOffset + most_visits) * parameters_.value_scale;
  std::vector<float> logits = logits_;
  for (std::size_t index = 0; index < children.size(); ++index) {
    logits[index] += scale * children[index].value(draw_value, position_value);
    // Where every value is near 0, the values alone would not tell a certain loss from a slim chance.
    if (children[index].verdict.kind() == Verdict::kLoss) logits[index] -= kLossPenalty;
  }
  return logits;
}

std::vector<float> GumbelRoot::improved_policy(const Node& root, float draw_value) const {
  std::vector<float> policy = improved_logits(root, draw_value);
  const float largest = std::ranges::max(policy);
  float total = 0;
  for (float& weight : policy) total += weight = std::exp(weight - largest);
  for (float& weight : policy) weight /= total;
  return policy;
}

}  // namespace tokin::mcts
