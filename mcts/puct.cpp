#include "mcts/puct.h"

#include <cmath>
#include <numbers>

namespace tokin::mcts {
namespace {

constexpr float kNeverChosen = -1e9F;
// Taken off a score, so that it falls below that of any open move.
constexpr float kLastResort = 1000;
// Visits to a draw need no network. Unchecked, they would pile up so fast that no better move could ever outweigh it.
// So it gets at most this many for each visit to the other moves, which is about an ordinary best move's share.
constexpr std::int64_t kDrawVisitsPerOther = 4;

// The PUCT formula at one node, with the terms that all its children share.
class Scorer {
 public:
  Scorer(const Node& node, int visits, const Puct& puct) : puct_(puct) {
    float value_sum = node.network_value();
    std::int64_t finished = 1;
    std::int64_t in_flight = 0;
    std::int64_t to_draws = 0;
    float tried_prior = 0;
    for (const Child& child : node.children()) {
      value_sum += child.estimate * static_cast<float>(child.visits);
      finished += child.visits;
      in_flight += child.in_flight;
      if (child.visits > 0 || child.in_flight > 0) tried_prior += child.prior;
      if (child.verdict.kind() == Verdict::kDraw) to_draws += std::int64_t{child.visits} + child.in_flight;
    }
    most_draw_visits_ = kDrawVisitsPerOther * (finished + in_flight - to_draws);
    const float mean = value_sum / static_cast<float>(finished);
    untried_value_ = std::max(0.0F, mean - puct.fpu_reduction * std::sqrt(tried_prior));
    // The node's total grows while the visits are handed out. Its value half way through is used for all of them.
    const std::int64_t count = finished + in_flight + (visits >> 1);
    const auto total = static_cast<float>(count);
    exploration_ = (puct.c_init + std::log(1 + total / puct.c_base)) * std::sqrt(total);
    if (puct.variance_power > 0) exploration_ *= std::pow(node.spread().relative_deviation(mean), puct.variance_power);
    // 1 / (1 + total / 8) ^ (1 - exponent), so that a move with an eighth of the visits has one bonus at any exponent.
    exploration_ *= puct.visit_powers(8 + count) * 8 / (puct.visit_powers(8) * (8 + total));
  }

  float of_untried(float prior) const { return untried_value_ + exploration_ * prior; }

  float of(const Child& child, int extra_visits) const {
    if (child.verdict.proves(Verdict::kLoss)) return kNeverChosen;
    const std::int64_t unfinished = std::int64_t{child.in_flight} + extra_visits;
    const std::int64_t started = child.visits + unfinished;
    float value = child.value(untried_value_);
    if (child.verdict.is_open()) {
      value += puct_.mean_weight * child.lag.get();
      if (unfinished > 0)
        value *= 1 - puct_.virtual_loss * static_cast<float>(unfinished) / static_cast<float>(started);
    }
    if (child.verdict.kind() == Verdict::kDraw && started >= most_draw_visits_) value -= kLastResort;
    return value + exploration_ * child.prior / puct_.visit_powers(1 + started);
  }

 private:
  const Puct& puct_;
  float untried_value_;
  float exploration_;
  std::int64_t most_draw_visits_;
};

// The line, from 0, that the root's visit number `turn` goes to. Multiples of the golden ratio are spread evenly
// modulo 1, so even a few visits in a row are shared in the right proportions.
int line_of_turn(std::int64_t turn, int lines) {
  const double fraction = std::fmod(static_cast<double>(turn) * std::numbers::phi, 1.0);
  return std::min(lines, static_cast<int>(std::pow(lines + 1, fraction))) - 1;
}

}  // namespace

VisitPowers::VisitPowers(float exponent) : exponent_(exponent) {
  for (std::size_t visits = 0; visits < powers_.size(); ++visits) {
    powers_[visits] = std::pow(static_cast<float>(visits), exponent);
  }
}

void share_visits(Node& node, int visits, const Puct& puct, const PolicyWeights& weights, std::vector<Share>& shares) {
  const Scorer scorer(node, visits, puct);
  Children& children = node.children();
  // One more than there are children: the best untried move comes last.
  std::array<float, kMaxLegalMoves + 1> scores;
  std::array<int, kMaxLegalMoves + 1> given;
  int count = 0;
  const auto add_candidate = [&](float score) {
    scores[count] = score;
    given[count++] = 0;
  };
  const auto add_untried = [&] {
    if (node.has_untried_move()) add_candidate(scorer.of_untried(node.untried_prior(weights)));
  };
  for (const Child& child : children) add_candidate(scorer.of(child, 0));
  add_untried();

  while (visits > 0) {
    int best = 0;
    float runner_up = kNeverChosen;
    for (int index = 1; index < count; ++index) {
      runner_up = std::max(runner_up, std::min(scores[index], scores[best]));
      if (scores[index] > scores[best]) best = index;
    }
    if (best == std::ssize(children) && !node.shortlist().empty()) {
      node.try_next_move(weights);
      add_untried();
      if (count > best + 1) runner_up = std::max(runner_up, scores[best + 1]);
    }
    const Child unknown{.prior = node.untried_prior(weights)};
    const Child& chosen = best < std::ssize(children) ? children[best] : unknown;
    do {
      scores[best] = scorer.of(chosen, ++given[best]);
    } while (--visits > 0 && scores[best] >= runner_up);
  }
  for (int index = 0; index < count; ++index) {
    if (given[index] > 0) shares.push_back({index, given[index]});
  }
}

void share_among_lines(const Node& root, int lines, int visits, const Puct& puct, std::vector<Share>& shares) {
  struct Contender {
    const Child* child;
    int index;
    float score;
    int given = 0;

    bool is_unvisited() const { return child->visits + child->in_flight + given == 0; }
  };
  const Scorer scorer(root, visits, puct);
  std::vector<Contender> ranked;
  std::int64_t turn = 0;
  for (int index = 0; index < std::ssize(root.children()); ++index) {
    const Child& child = root.children()[index];
    turn += child.visits + child.in_flight;
    if (child.verdict.proves(Verdict::kWin)) {
      --lines;
    } else if (child.verdict.kind() != Verdict::kLoss) {
      ranked.push_back({&child, index, scorer.of(child, 0)});
    }
  }
  if (ranked.empty()) return;
  std::ranges::stable_sort(ranked, ranks_before, [](const Contender& move) -> const Child& { return *move.child; });
  lines = std::clamp(lines, 1, static_cast<int>(ranked.size()));

  for (; visits > 0; --visits, ++turn) {
    auto chosen = std::ranges::find_if(ranked.begin(), ranked.begin() + lines, &Contender::is_unvisited);
    if (chosen == ranked.begin() + lines) {
      chosen =
          std::ranges::max_element(ranked.begin() + line_of_turn(turn, lines), ranked.end(), {}, &Contender::score);
    }
    chosen->score = scorer.of(*chosen->child, ++chosen->given);
  }
  for (const Contender& move : ranked) {
    if (move.given > 0) shares.push_back({move.index, move.given});
  }
}

}  // namespace tokin::mcts
