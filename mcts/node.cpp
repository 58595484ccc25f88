#include "mcts/node.h"

#include <cmath>
#include <mutex>
#include <new>
#include <thread>
#include <tuple>
#include <utility>

#include "io/prefetch.h"

namespace tokin::mcts {

bool ranks_before(const Child& first, const Child& second) {
  const auto rank = [](const Child& child) {
    const Verdict verdict = child.verdict;
    const int sign = verdict.kind() == Verdict::kLoss ? -1 : verdict.proves(Verdict::kWin) ? 1 : 0;
    // In half plies, so that an assumed loss fits between a forfeit (1 ply) and the shortest mate (2).
    const int length = verdict.is_proven() ? 2 * verdict.plies() : 3;
    return std::tuple(sign, -sign * length, child.visits, child.value_sum, child.prior);
  };
  return rank(first) > rank(second);
}

PolicyWeights::PolicyWeights(float temperature) {
  for (std::size_t code = 0; code < weights_.size(); ++code) {
    weights_[code] = std::exp(nn::decode_logit(static_cast<std::uint8_t>(code)) / temperature);
  }
}

Node* Node::make(float value, std::span<const float> logits, const PolicyWeights& weights) {
  Node* node = new (::operator new(sizeof(Node) + logits.size())) Node;
  node->value_ = node->revalued_ = value;
  node->spread_.add(Moments::of(value, 1), 1);
  node->move_count_ = static_cast<std::uint16_t>(logits.size());
  nn::encode_logits(logits, node->codes());
  float total = 0;
  for (const std::uint8_t code : std::span(node->codes(), logits.size())) total += weights[code];
  node->prior_scale_ = 1 / total;
  node->find_next_move(0);
  return node;
}

void Node::destroy(Node* node) {
  node->~Node();
  ::operator delete(node);
}

void Node::lock_when_free() {
  constexpr int kSpinsBeforeYielding = 2000;
  for (int spins = 0; locked_.load(std::memory_order_relaxed) || locked_.exchange(true, std::memory_order_acquire);) {
    if (++spins % kSpinsBeforeYielding == 0) std::this_thread::yield();
  }
}

void Node::prefetch_children() {
  const std::scoped_lock lock(*this);
  for (std::size_t child = 0; child < children_.size(); child += 2) prefetch(&children_[child]);
}

double Node::revalue(int new_playouts, float sharpness) {
  // The network's value of the node counts for less than a visit to a move, which has looked one ply further.
  constexpr float kOwnVisits = 0.5F;
  float weights = kOwnVisits;
  float weighted_sum = kOwnVisits * value_;
  double playouts = 1;
  for (const Child& child : children_) {
    if (child.visits == 0) continue;
    const float value = child.value(0);
    // A move that is proven to lose would never be played, so the visits that it had before the proof do not count.
    const auto visits = static_cast<float>(child.verdict.proves(Verdict::kLoss) ? 1 : child.visits);
    const float weight = visits * std::exp(sharpness * (value - value_));
    weights += weight;
    weighted_sum += weight * value;
    playouts += child.visits;
  }
  const float before = std::exchange(revalued_, weighted_sum / weights);
  return revalued_ * playouts - before * (playouts - new_playouts);
}

bool Node::claim_mate_search(int round) {
  const std::scoped_lock lock(*this);
  if (mate_searches_ != round) return false;
  ++mate_searches_;
  return true;
}

void Node::find_next_move(std::uint32_t smallest) {
  const std::uint8_t* code = codes();
  std::uint32_t next = kNoMove;
  for (std::uint32_t index = 0; index < move_count_; ++index) {
    const std::uint32_t move = std::uint32_t{code[index]} << kIndexBits | index;
    next = std::min(next, move | (move < smallest ? kNoMove : 0));
  }
  next_move_ = next;
}

void Node::try_next_move(const MoveList& moves, const PolicyWeights& weights) {
  assert(has_untried_move() && moves.size() == move_count_);
  const auto index = static_cast<int>(next_move_ % (1U << kIndexBits));
  children_.push_back({.prior = untried_prior(weights), .move = moves[index]});
  find_next_move(next_move_ + 1);
}

Verdict Node::verdict() const {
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
