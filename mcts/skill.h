#pragma once

#include <random>

#include "mcts/search.h"

namespace tokin::mcts {

constexpr int kFullSkill = 20;

// A weaker player. It reads little or not at all, sees only short mates, and is drawn by chance to one or another of
// the moves that look natural, so its mistakes are plausible ones. A level's strength needs one leaf at a time.
class Skill final : public RootPolicy {
 public:
  // `level` is below kFullSkill.
  Skill(int level, std::mt19937_64& random) : level_(level), random_(random) {}

  // Turns the settings and limits of a search into those of the level. The limits then point to this object.
  void weaken(const Position& root, Settings& settings, Limits& limits);
  void prepare(Node& root) override;

 private:
  int level_;
  int temperature_ = 0;
  std::mt19937_64& random_;
};

}  // namespace tokin::mcts
