#include "mcts/node.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <tuple>

#include "io/prefetch.h"
#include "mcts/value_correction.h"

namespace tokin::mcts {

void Child::read_node(int new_playouts) {
  if (verdict.is_proven()) return;
  verdict = node->verdict().one_ply_earlier();
  is_shared = static_cast<std::uint32_t>(node->is_shared());
  const std::uint32_t node_visits = node->visits();
  const float news = 1 - node->value();
  if (node_visits >= visits) {
    estimate = news;
    lag = BFloat16(1 - node->playout_mean() - news);
  } else {
    // The move's first node was pruned. What that one knew fades as its successor gets as many playouts.
    const auto playouts = static_cast<float>(new_playouts);
    estimate += (news - estimate) * playouts / (static_cast<float>(visits - node_visits) + playouts);
    lag = {};
  }
}

bool ranks_before(const Child& first, const Child& second) {
  const auto rank = [](const Child& child) {
    const Verdict verdict = child.verdict;
    const int sign = verdict.kind() == Verdict::kLoss ? -1 : verdict.proves(Verdict::kWin) ? 1 : 0;
    // In half plies, so that an assumed loss fits between a forfeit (1 ply) and the shortest mate (2).
    const int length = verdict.is_proven() ? 2 * verdict.plies() : 3;
    return std::tuple(sign, -sign * length, child.visits, child.estimate, child.prior);
  };
  return rank(first) > rank(second);
}

PolicyWeights::PolicyWeights(float temperature) {
  for (std::size_t code = 0; code < weights_.size(); ++code) {
    weights_[code] = std::exp(nn::decode_logit(static_cast<std::uint8_t>(code)) / temperature);
  }
}

Node::Node(float value, MoveRanking untried, const PolicyWeights& weights, std::uint64_t key)
    : key_(key), network_value_(value), value_(value), move_count_(static_cast<std::uint16_t>(untried.size())) {
  spread_.start_with(value);
  float total = 0;
  for (const std::uint8_t code : untried.codes()) total += weights[code];
  prior_scale_ = 1 / total;
  shortlist_.fill(untried);
}

void Node::correct_value(float shift) {
  shift_ = static_cast<std::int8_t>(std::lround(std::clamp<float>(shift / kShiftStep, INT8_MIN, INT8_MAX)));
  network_value_ = shift_odds(network_value_, static_cast<float>(shift_) * kShiftStep);
  value_.store(network_value_, std::memory_order_relaxed);
  spread_.start_with(network_value_);
}

float Node::uncorrected_value() const { return shift_odds(network_value_, static_cast<float>(-shift_) * kShiftStep); }

Move Node::likely_move(int rank) const {
  const auto tried = static_cast<int>(children_.size());
  return rank < tried ? children_[rank].move : shortlist_.peek(rank - tried);
}

bool Node::try_add_reference() {
  std::uint16_t count = references_.load(std::memory_order_relaxed);
  while (count != 0 && !references_.compare_exchange_weak(count, count + 1, std::memory_order_relaxed)) continue;
  return count != 0;
}

void Node::prefetch_children() {
  const std::scoped_lock lock(*this);
  for (std::size_t child = 0; child < children_.size(); child += 2) prefetch(&children_[child]);
}

void Node::weigh(Child& child, float sharpness) const {
  if (sharpness == 0) return;
  // A move that is proven to lose would never be played, so the visits that it had before the proof do not count.
  const std::uint32_t counted = child.verdict.proves(Verdict::kLoss) ? std::min(child.visits, 1U) : child.visits;
  child.weight = BFloat16(static_cast<float>(counted) * std::exp(sharpness * (child.value(0) - network_value_)));
}

bool Node::revalue(int new_playouts, const Moments& moments, float sharpness) {
  // The child that made a node is not told when another finds it, so now and then all children are read.
  constexpr std::uint32_t kVisitsBetweenReadings = 32;
  const std::uint32_t earlier_visits = visits();
  visits_.store(saturated_sum(earlier_visits, new_playouts), std::memory_order_relaxed);
  const bool reads_all = visits() / kVisitsBetweenReadings != earlier_visits / kVisitsBetweenReadings;
  spread_.add(moments, new_playouts);
  // The sharper the mean, the less the network's own value counts beside a visit, which has looked one ply further.
  constexpr float kSharpnessForHalf = 2.4F;
  float weights = kSharpnessForHalf / (kSharpnessForHalf + sharpness);
  float weighted_sum = weights * network_value_;
  float best_draw = 0;
  bool has_new_proof = false;
  for (Child& child : children_) {
    if ((child.is_shared != 0 || (reads_all && child.node != nullptr)) && !child.verdict.is_proven()) {
      const float before = child.estimate;
      child.read_node(0);
      has_new_proof = has_new_proof || child.verdict.is_proven();
      if (child.estimate != before || child.verdict.is_proven()) weigh(child, sharpness);
    }
    const float weight = sharpness > 0 ? child.weight.get() : static_cast<float>(child.visits);
    weights += weight;
    weighted_sum += weight * (sharpness > 0 ? child.value(0) : child.estimate);
    if (child.verdict.kind() == Verdict::kDraw) best_draw = std::max(best_draw, child.verdict.value());
  }
  value_.store(std::max(weighted_sum / weights, best_draw), std::memory_order_relaxed);
  return has_new_proof;
}

void Node::prove(Verdict verdict) {
  if (this->verdict().is_open()) verdict_.store(verdict, std::memory_order_relaxed);
}

bool Node::claim_mate_search(int round) {
  const std::scoped_lock lock(*this);
  if (mate_searches_ != round) return false;
  ++mate_searches_;
  return true;
}

void Node::try_next_move(const PolicyWeights& weights) {
  const float prior = untried_prior(weights);
  children_.push_back({.prior = prior, .move = shortlist_.take()});
}

void Node::renew_shortlist(MoveRanking moves) {
  for (const Child& child : children_) moves.leave_out(child.move);
  shortlist_.fill(moves);
}

void Node::try_all_moves(std::span<const Move> moves, const PolicyWeights& weights) {
  children_.reserve(moves.size());
  while (!shortlist_.empty()) try_next_move(weights);
  const std::span known(children_.data(), children_.size());
  for (const Move move : moves) {
    if (std::ranges::find(known, move, &Child::move) == known.end()) children_.push_back({.move = move});
  }
}

void Node::rank_all_moves(MoveRanking moves, const PolicyWeights& weights) {
  children_.reserve(move_count_);
  const auto is_untouched = [](const Child& child) { return child.visits == 0 && child.node == nullptr; };
  children_.erase(std::remove_if(children_.begin(), children_.end(), is_untouched), children_.end());
  for (const Child& child : children_) moves.leave_out(child.move);
  moves.take_all(
      [&](CodedMove next) { children_.push_back({.prior = weights[next.code] * prior_scale_, .move = next.move}); });
  shortlist_ = {};
}

Verdict Node::verdict_of_children() const {
  const auto best = std::ranges::min_element(children_, ranks_before);
  if (best == children_.end()) return {};
  if (best->verdict.proves(Verdict::kWin)) return best->verdict;
  const auto is_proven = [](const Child& child) { return child.verdict.is_proven(); };
  if (has_untried_move() || !std::ranges::all_of(children_, is_proven)) return {};
  if (best->verdict.kind() == Verdict::kLoss) return best->verdict;
  const auto draw_value = [](const Child& child) {
    return child.verdict.kind() == Verdict::kDraw ? child.verdict.value() : -1;
  };
  return std::ranges::max_element(children_, {}, draw_value)->verdict;
}

}  // namespace tokin::mcts
