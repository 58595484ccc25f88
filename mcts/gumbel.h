#pragma once

#include "mcts/improved_policy.h"
#include "mcts/root_policy.h"

namespace tokin::mcts {

// Gumbel root search (Danihelka et al., 2022): draws a few moves without replacement and halves them in rounds. It
// improves on the network's policy with far fewer playouts than PUCT needs. For a search from an empty tree, one
// playout at a time.
class GumbelRoot final : public RootPolicy {
 public:
  struct Parameters {
    int playouts;
    int candidates;
    float value_scale;
    float softmax_temperature;
  };

  GumbelRoot(const Parameters& parameters, std::mt19937_64& random) : parameters_(parameters), random_(random) {}

  void prepare(Node& root) override;
  std::optional<int> next_child(const Node& root) override;

  // The child to play.
  int winner(const Node& root);
  std::vector<float> improved_logits(const Node& root) const {
    return policy_.by_values(root, parameters_.value_scale);
  }

 private:
  void rank_candidates(const Node& root);
  void start_round();

  Parameters parameters_;
  std::mt19937_64& random_;
  ImprovedPolicy policy_;
  std::vector<float> noise_;
  std::vector<int> candidates_;
  int rounds_left_ = 0;
  int playouts_left_ = 0;
  int left_in_round_ = 0;
  std::size_t turn_ = 0;
  std::uint32_t visits_seen_ = 0;
};

}  // namespace tokin::mcts
