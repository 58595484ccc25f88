#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <boost/container/vector.hpp>
#include <span>
#include <utility>

#include "engine/rules/move.h"
#include "mcts/bfloat16.h"
#include "mcts/shortlist.h"
#include "mcts/spin_lock.h"
#include "mcts/spread.h"
#include "mcts/verdict.h"
#include "nn/logit_codes.h"

// The search's terms:
// - A *node* is a position that the network has evaluated, at one move number. A *child* is one of its moves that the
//   search has tried, with that move's statistics. Children that transpose lead to the same node, which is *shared*.
// - A *value* is a winning chance from 0 to 1: at a node for the side to move, at a child for the side that plays it.
// - A *prior* is the network's probability of a move, after the softmax temperature.
// - A *visit* goes down from the root by PUCT. It is *in flight* until its result has been *backed up* to the root.
// - A *playout* is a visit that brings a value back: of a new position, its *leaf*, or of a verdict.
// - A *shortlist* is the few untried moves that a node keeps. Once they are tried, a new evaluation *renews* it.
// - A *collision* is a visit that meets a leaf or a renewal which is still being evaluated. It brings nothing back.
// - A *verdict* is a win, loss or draw that the rules or a mate search give in place of the network's value.
namespace tokin::mcts {

class Node;

constexpr std::uint32_t saturated_sum(std::uint32_t visits, int more) {
  return visits + std::min<std::uint32_t>(more, ~visits);
}

// A move that the search has tried. Values are from the view of the side that plays it.
struct Child {
  // Null until the position is evaluated, when a verdict makes that needless, and after pruning.
  Node* node = nullptr;
  // The playouts that went down this move. A shared node has had others too.
  std::uint32_t visits = 0;
  // Visits that have gone down this move and not yet come back. While there are any, `node` is not cut off.
  std::uint32_t in_flight : 31 = 0;
  // Whether other children were seen to lead to `node`, which can then change without a visit to this move.
  std::uint32_t is_shared : 1 = 0;
  // The value according to the node, when it was last read; without a node, that of the move's first verdict.
  float estimate = 0;
  // The plain mean of the node's playouts, less `estimate`.
  BFloat16 lag;
  // How much value() counts in the sharp value of the move's own node.
  BFloat16 weight;
  float prior = 0;
  Move move{};
  Verdict verdict;

  float value(float if_unvisited) const {
    if (!verdict.is_open()) return verdict.value();
    return visits == 0 ? if_unvisited : estimate;
  }
  // Takes over the node's value and proof. `visits` includes the `new_playouts`.
  void read_node(int new_playouts);
};
static_assert(sizeof(Child) == 32);

// Smaller than a std::vector.
using Children =
    boost::container::vector<Child, void,
                             boost::container::vector_options_t<boost::container::stored_size<std::uint16_t>>>;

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

// An evaluated position. Its moves become children by falling prior.
class Node {
 public:
  // The key of a node that no other path may find.
  static constexpr std::uint64_t kNoKey = 0;

  // The caller holds the one reference to it. `untried` has all its moves.
  Node(float value, MoveRanking untried, const PolicyWeights& weights, std::uint64_t key = kNoKey);

  // Applies shift_odds() to the network's value. Only for a new node that is not yet in the graph.
  void correct_value(float shift);

  // These need no lock.
  std::uint64_t key() const { return key_; }
  int move_count() const { return move_count_; }
  // With its correction, if it has one.
  float network_value() const { return network_value_; }
  float uncorrected_value() const;
  // According to the search so far.
  float value() const { return value_.load(std::memory_order_relaxed); }
  // The playouts through it on all paths, and its own evaluation.
  std::uint32_t visits() const { return visits_.load(std::memory_order_relaxed); }
  float playout_mean() const { return spread_.mean(); }
  // Open or proven, and true on every path.
  Verdict verdict() const { return verdict_.load(std::memory_order_relaxed); }
  bool is_shared() const { return references_.load(std::memory_order_relaxed) > 1; }
  // False if the last reference is gone, and the node is about to be destroyed.
  bool try_add_reference();
  // True if that was the last.
  bool drop_reference() { return references_.fetch_sub(1, std::memory_order_acq_rel) == 1; }

  // These take the lock by themselves.
  void prefetch_children();
  // Reserves df-pn search number `round`, from 0. False if another thread already has.
  bool claim_mate_search(int round);

  // Hold the lock for all the rest.
  void lock() { lock_.lock(); }
  void unlock() { lock_.unlock(); }

  Children& children() { return children_; }
  const Children& children() const { return children_; }
  const Spread& spread() const { return spread_; }
  // How often df-pn has looked for a mate here.
  int mate_searches() const { return mate_searches_; }

  // By falling prior, tried or not. Move{} if the node knows no more than `rank` moves.
  Move likely_move(int rank) const;
  Shortlist& shortlist() { return shortlist_; }
  bool has_untried_move() const { return !shortlist_.empty() || shortlist_.is_partial(); }
  // Of the best untried move; with an empty shortlist, an upper bound.
  float untried_prior(const PolicyWeights& weights) const { return weights[shortlist_.next_code()] * prior_scale_; }
  // The shortlist must not be empty.
  void try_next_move(const PolicyWeights& weights);
  void renew_shortlist(MoveRanking moves);
  // A root has all its moves as children. Those beyond the shortlist get a prior of 0, and still count as untried.
  void try_all_moves(std::span<const Move> moves, const PolicyWeights& weights);
  // Gives every move a child with its prior. Children without visits are made anew, behind the others.
  void rank_all_moves(MoveRanking moves, const PolicyWeights& weights);

  // Sets the child's weight to visits * exp(sharpness * value), up to a factor that all children share.
  void weigh(Child& child, float sharpness) const;
  // Counts the playouts that the children have just received, and recomputes the value from the children, with news
  // from the shared ones. "The backup" in docs/search.md derives it. Returns whether that news included a proof.
  bool revalue(int new_playouts, const Moments& moments, float sharpness);
  // The first proof stays.
  void prove(Verdict verdict);
  // What the children prove for the side to move.
  Verdict verdict_of_children() const;

  // Marks the node as seen by this sweep. False if it already was.
  bool mark_swept(std::uint8_t sweep) { return std::exchange(last_sweep_, sweep) != sweep; }
  // The memory that it takes, as the usual allocators hand it out: with a header of 8 bytes, in multiples of 16.
  std::int64_t bytes() const {
    const auto block = [](std::size_t size) { return size == 0 ? 0 : (size + 8 + 15) / 16 * 16; };
    return static_cast<std::int64_t>(block(sizeof(Node)) + block(children_.capacity() * sizeof(Child)));
  }

 private:
  static constexpr float kShiftStep = 1.0F / 32;

  Children children_;
  std::uint64_t key_ = kNoKey;
  float network_value_ = 0;
  std::atomic<float> value_ = 0;
  std::atomic<std::uint32_t> visits_ = 1;
  Spread spread_;
  float prior_scale_ = 0;
  Shortlist shortlist_;
  std::uint16_t move_count_ = 0;
  // From children, from workers that are about to hand theirs to a child, and from the graph to its root and garbage.
  std::atomic<std::uint16_t> references_ = 1;
  std::atomic<Verdict> verdict_;
  // The correction, in steps of kShiftStep.
  std::int8_t shift_ = 0;
  std::uint8_t mate_searches_ = 0;
  std::uint8_t last_sweep_ = 0;
  SpinLock lock_;
};
static_assert(sizeof(Node) <= 88);

}  // namespace tokin::mcts
