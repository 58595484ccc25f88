#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "engine/rules/move.h"
#include "mcts/spread.h"
#include "mcts/verdict.h"
#include "nn/logit_codes.h"

// The search's terms:
// - A *node* is a position that the network has evaluated. A *child* is one of its moves that the search has tried,
//   with that move's statistics; each node but the root belongs to exactly one child.
// - A *value* is a winning chance from 0 to 1: at a node for the side to move, at a child for the side that plays it.
// - A *prior* is the network's probability of a move, after the softmax temperature.
// - A *visit* goes down from the root by PUCT. It is *in flight* until its result has been *backed up* to the root.
// - A *playout* is a visit that brings a value back: of a new position, its *leaf*, or of a verdict.
// - A *collision* is a visit that meets a leaf which is still being evaluated. It brings nothing back.
// - A *verdict* is a win, loss or draw that the rules or a mate search give in place of the network's value.
namespace tokin::mcts {

class Node;

// A move that the search has tried. Values are from the view of the side that plays it.
struct Child {
  // Null until the position is evaluated, when a verdict makes that needless, and after pruning.
  Node* node = nullptr;
  // A float would stop counting at 16 million visits.
  double value_sum = 0;
  std::uint32_t visits = 0;
  // Visits that have gone down this move and not yet come back. While there are any, `node` is not freed.
  std::uint32_t in_flight = 0;
  float prior = 0;
  Move move{};
  Verdict verdict;

  float value(float if_unvisited) const {
    if (!verdict.is_open()) return verdict.value();
    if (visits == 0) return if_unvisited;
    // The sum can leave the range for a moment, when two threads' results of Node::revalue() arrive out of order.
    return std::clamp(static_cast<float>(value_sum) / static_cast<float>(visits), 0.0F, 1.0F);
  }
};
static_assert(sizeof(Child) == 32);

// Whether `first` is the better move to play: the shortest win, then the most visits, then the longest loss. An
// assumed loss ranks below being mated, as repeating gains nothing and may end in a forfeit, but above the forfeit.
bool ranks_before(const Child& first, const Child& second);

// The softmax weight of each logit code at one temperature.
class PolicyWeights {
 public:
  explicit PolicyWeights(float temperature);
  float operator[](std::uint32_t code) const { return weights_[code]; }

 private:
  std::array<float, nn::kLargestLogitCode + 1> weights_{};
};

// An evaluated position. Most moves are never tried, so an untried one costs one byte: its logit code, stored behind
// the node in the order of legal_moves(). Moves become children by falling prior. Hold the lock for all but value().
class Node {
 public:
  static Node* make(float value, std::span<const float> logits, const PolicyWeights& weights);
  // Leaves the children's nodes alone.
  static void destroy(Node* node);

  void lock() {
    if (locked_.exchange(true, std::memory_order_acquire)) lock_when_free();
  }
  void unlock() { locked_.store(false, std::memory_order_release); }

  // Takes the lock by itself.
  void prefetch_children();

  // The network's value, for the side to move.
  float value() const { return value_; }
  std::vector<Child>& children() { return children_; }
  const std::vector<Child>& children() const { return children_; }

  Spread& spread() { return spread_; }
  const Spread& spread() const { return spread_; }
  // Recomputes the node's value, once its children hold `new_playouts` more: the mean of their values, weighted by
  // visits * exp(sharpness * value). Returns the change of playouts * value, which the caller backs up in place of the
  // new playouts' own sum. "The backup" in docs/search.md derives both formulas.
  double revalue(int new_playouts, float sharpness);

  bool has_untried_move() const { return next_move_ != kNoMove; }
  float untried_prior(const PolicyWeights& weights) const { return weights[next_move_ >> kIndexBits] * prior_scale_; }
  // `moves` is legal_moves() of the position.
  void try_next_move(const MoveList& moves, const PolicyWeights& weights);

  // How often df-pn has looked for a mate here.
  int mate_searches() const { return mate_searches_; }
  // Reserves search number `round`, from 0. False if another thread already has. Takes the lock by itself.
  bool claim_mate_search(int round);

  // What the children prove for the side to move.
  Verdict verdict() const;
  // The memory that it takes, with the allocator's overhead.
  std::int64_t bytes() const {
    constexpr std::size_t kOverhead = 16;
    const std::size_t children = children_.capacity() == 0 ? 0 : kOverhead + children_.capacity() * sizeof(Child);
    return static_cast<std::int64_t>(kOverhead + sizeof(Node) + move_count_ + children);
  }

 private:
  static constexpr int kIndexBits = 10;
  static constexpr std::uint32_t kNoMove = ~std::uint32_t{0};

  Node() = default;
  std::uint8_t* codes() { return reinterpret_cast<std::uint8_t*>(this + 1); }
  void find_next_move(std::uint32_t smallest);
  void lock_when_free();

  std::vector<Child> children_;
  float value_ = 0;
  // What revalue() last computed.
  float revalued_ = 0;
  Spread spread_;
  float prior_scale_ = 0;
  // The best untried move: its logit code above its index, so that moves are tried in the order of this number.
  std::uint32_t next_move_ = kNoMove;
  std::uint16_t move_count_ = 0;
  std::uint8_t mate_searches_ = 0;
  std::atomic<bool> locked_ = false;
};
static_assert(sizeof(Node) <= sizeof(std::vector<Child>) + 32);

}  // namespace tokin::mcts
