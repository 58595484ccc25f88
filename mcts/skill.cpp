#include "mcts/skill.h"

#include <cmath>

#include "mcts/short_search.h"

namespace tokin::mcts {
namespace {

struct Level {
  int playouts;
  // Without playouts, moves are drawn from the policy at this temperature, in hundredths.
  int temperature;
  int mate_plies;
};

// docs/performance.md has the measured ladder. A better network lifts the levels, the high ones most. Then raise the
// temperatures and cut the playouts, so that a level keeps its strength from release to release.
constexpr std::array<Level, kFullSkill> kLevels = {{{0, 470, 1}, {0, 370, 1}, {0, 310, 1}, {0, 260, 1}, {0, 215, 1},
                                                    {0, 182, 1}, {0, 152, 1}, {0, 131, 1}, {0, 110, 3}, {0, 89, 3},
                                                    {0, 68, 3},  {2, 113, 3}, {2, 90, 3},  {3, 62, 3},  {5, 35, 5},
                                                    {8, 30, 5},  {12, 30, 5}, {17, 30, 5}, {25, 30, 7}, {38, 30, 7}}};

// No level considers more moves, or the many bad ones would together be likelier than the good.
constexpr std::size_t kCandidates = 8;
// Many first moves are about as good, and a sparring partner should not always choose the same.
constexpr int kOpeningPlies = 12;
constexpr int kOpeningTemperature = 130;

}  // namespace

void Skill::weaken(const Position& root, Settings& settings, Limits& limits) {
  const Level& level = kLevels[level_];
  temperature_ = std::max(level.temperature, root.move_number() <= kOpeningPlies ? kOpeningTemperature : 0);
  // The user's search constants are ignored, so that a level keeps its measured strength.
  Settings narrow = kShortSearch;
  narrow.draw_ply = settings.draw_ply;
  narrow.limit_outranks_mate = settings.limit_outranks_mate;
  narrow.draw_value_black = settings.draw_value_black;
  narrow.draw_value_white = settings.draw_value_white;
  narrow.leaf_mate_plies = std::clamp(level.mate_plies - 2, 0, 3);
  settings = narrow;
  limits.playouts = std::min<std::int64_t>(limits.playouts, level.playouts);
  limits.may_extend = limits.may_reuse_tree = false;
  limits.root_policy = this;
  limits.root_mate_plies = level.mate_plies;
  limits.root_mate_nodes = 0;
  limits.lines = 1;
}

// The largest of the logits plus Gumbel noise is a draw from their softmax.
void Skill::prepare(Node& root) {
  const double scale = static_cast<double>(temperature_) / kShortSearch.softmax_temperature;
  const std::span candidates(root.children().data(), std::min(kCandidates, root.children().size()));
  std::extreme_value_distribution<double> gumbel;
  // The noise is shifted to be positive, so that no candidate falls below a move that is not one.
  std::vector<double> noise(candidates.size());
  for (double& number : noise) number = gumbel(random_);
  const double least = std::ranges::min(noise);
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    candidates[index].prior *= static_cast<float>(std::exp(scale * (noise[index] - least)));
  }
  float total = 0;
  for (const Child& child : root.children()) total += child.prior;
  for (Child& child : root.children()) child.prior /= total;
}

}  // namespace tokin::mcts
