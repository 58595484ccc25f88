#include "mcts/gumbel.h"

#include <bit>
#include <numeric>
#include <utility>

namespace tokin::mcts {

void GumbelRoot::prepare(Node& root) {
  policy_ = ImprovedPolicy(priors_of(root), parameters_.softmax_temperature);
  noise_.resize(root.children().size());
  for (float& noise : noise_) noise = static_cast<float>(std::extreme_value_distribution<double>()(random_));
  candidates_.resize(noise_.size());
  std::iota(candidates_.begin(), candidates_.end(), 0);
  rank_candidates(root);
  // Few enough that one visit to each candidate takes at most half of the playouts.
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

std::optional<int> GumbelRoot::next_child(const Node& root) {
  // A visit that renewed a shortlist was no playout, so its candidate keeps its turn.
  if (std::exchange(visits_seen_, root.visits()) == root.visits()) return candidates_[(turn_ - 1) % candidates_.size()];
  if (left_in_round_ == 0) {
    rank_candidates(root);
    if (candidates_.size() > 2) candidates_.resize((candidates_.size() + 1) / 2);
    start_round();
  }
  --left_in_round_;
  --playouts_left_;
  return candidates_[turn_++ % candidates_.size()];
}

int GumbelRoot::winner(const Node& root) {
  rank_candidates(root);
  if (root.children()[candidates_[0]].verdict.kind() == Verdict::kLoss) {
    // Every candidate loses, so all the moves compete again.
    candidates_.resize(noise_.size());
    std::iota(candidates_.begin(), candidates_.end(), 0);
    rank_candidates(root);
  }
  return candidates_[0];
}

void GumbelRoot::rank_candidates(const Node& root) {
  const std::vector<float> logits = policy_.by_values(root, parameters_.value_scale);
  std::ranges::stable_sort(candidates_, std::greater(), [&](int index) { return logits[index] + noise_[index]; });
}

}  // namespace tokin::mcts
