#include "mcts/node.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <new>
#include <tuple>

#include "io/prefetch.h"

namespace tokin::mcts {
namespace {

// Moves are tried by rising rank: the logit code, and then the index.
constexpr int kIndexBits = 10;
constexpr std::uint32_t rank_of_move(std::uint32_t code, std::uint32_t index) { return code << kIndexBits | index; }
constexpr std::uint16_t index_of_rank(std::uint32_t rank) { return rank % (1U << kIndexBits); }

}  // namespace

void Child::read_node(int new_playouts) {
  if (verdict.is_proven()) return;
  verdict = node->verdict().one_ply_earlier();
  is_shared = static_cast<std::uint32_t>(node->is_shared());
  const std::uint32_t node_visits = node->visits();
  const float news = 1 - node->value();
  if (node_visits >= visits) {
    estimate = news;
  } else {
    // The move's first node was pruned. What that one knew fades as its successor gets as many playouts.
    const auto playouts = static_cast<float>(new_playouts);
    estimate += (news - estimate) * playouts / (static_cast<float>(visits - node_visits) + playouts);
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

Node* Node::make(float value, std::span<const float> logits, const PolicyWeights& weights, std::uint64_t key) {
  Node* node = new (::operator new(sizeof(Node) + logits.size())) Node;
  node->key_ = key;
  node->network_value_ = value;
  node->value_.store(value, std::memory_order_relaxed);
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
  child.weight = static_cast<float>(child.visits);
  if (sharpness == 0) return;
  // A move that is proven to lose would never be played, so the visits that it had before the proof do not count.
  if (child.verdict.proves(Verdict::kLoss)) child.weight = std::min(child.weight, 1.0F);
  child.weight *= std::exp(sharpness * (child.value(0) - network_value_));
}

bool Node::revalue(int new_playouts, const Moments& moments, float sharpness) {
  // The child that made a node is not told when another finds it, so now and then all children are read.
  constexpr std::uint32_t kVisitsBetweenReadings = 32;
  const std::uint32_t earlier_visits = visits();
  visits_.store(saturated_sum(earlier_visits, new_playouts), std::memory_order_relaxed);
  const bool reads_all = visits() / kVisitsBetweenReadings != earlier_visits / kVisitsBetweenReadings;
  spread_.add(moments, new_playouts);
  // In a sharp mean the network's own value counts for less than a visit to a move, which has looked one ply further.
  float weights = sharpness > 0 ? 0.5F : 1.0F;
  float weighted_sum = weights * network_value_;
  bool has_new_proof = false;
  for (Child& child : children_) {
    if ((child.is_shared != 0 || (reads_all && child.node != nullptr)) && !child.verdict.is_proven()) {
      const float before = child.estimate;
      child.read_node(0);
      has_new_proof = has_new_proof || child.verdict.is_proven();
      if (child.estimate != before || child.verdict.is_proven()) weigh(child, sharpness);
    }
    weights += child.weight;
    weighted_sum += child.weight * (sharpness > 0 ? child.value(0) : child.estimate);
  }
  value_.store(weighted_sum / weights, std::memory_order_relaxed);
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

void Node::find_next_move(std::uint32_t least_rank) {
  constexpr std::uint32_t kNoRank = ~std::uint32_t{0};
  const std::uint8_t* code = codes();
  std::uint32_t next = kNoRank;
  for (std::uint32_t index = 0; index < move_count_; ++index) {
    const std::uint32_t rank = rank_of_move(code[index], index);
    next = std::min(next, rank | (rank < least_rank ? kNoRank : 0));
  }
  next_move_ = next == kNoRank ? kNoMove : index_of_rank(next);
}

void Node::try_next_move(const MoveList& moves, const PolicyWeights& weights) {
  assert(has_untried_move() && moves.size() == move_count_);
  children_.push_back({.prior = untried_prior(weights), .move = moves[next_move_]});
  find_next_move(rank_of_move(codes()[next_move_], next_move_) + 1);
}

void Node::try_all_moves(const MoveList& moves, const PolicyWeights& weights) {
  if (!has_untried_move()) return;
  std::array<std::uint32_t, kMaxLegalMoves> storage;
  const std::span ranks = std::span(storage).first(move_count_);
  for (std::uint32_t index = 0; index < move_count_; ++index) ranks[index] = rank_of_move(codes()[index], index);
  std::ranges::sort(ranks);
  children_.reserve(move_count_);
  const auto untried = std::ranges::find(ranks, rank_of_move(codes()[next_move_], next_move_));
  for (const std::uint32_t rank : std::span(untried, ranks.end())) {
    next_move_ = index_of_rank(rank);
    children_.push_back({.prior = untried_prior(weights), .move = moves[next_move_]});
  }
  next_move_ = kNoMove;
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
