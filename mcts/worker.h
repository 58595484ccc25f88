#pragma once

#include <utility>

#include "engine/mate/prover.h"
#include "mcts/search.h"
#include "nn/evaluator.h"

namespace tokin::mcts {

struct Counts {
  // Playouts are the sum of these three.
  std::int64_t evaluations = 0;
  std::int64_t cache_hits = 0;
  std::int64_t verdicts = 0;
  // Visits that met a leaf which was still being evaluated. They are no playouts.
  std::int64_t collisions = 0;
  // The evaluations that the batches had room for.
  std::int64_t batch_slots = 0;

  Counts& operator+=(const Counts& other);
};

// One thread's playouts in one search: gather() once or more, submit the batch, find_mates() while it runs, wait for
// it, and apply(). Workers of one search may run at the same time, and those of many searches may share a batch.
class Worker {
 public:
  explicit Worker(Search& search) : search_(search) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();  // NOLINT(bugprone-exception-escape)

  // Sends up to `visits` down the graph together, and adds their leaves to the batch, which has room for that many.
  // Returns how many became playouts; the evaluation of a root, or for a shortlist, counts as one here.
  int gather(nn::Batch& batch, int visits);
  // Gathers until the batch has `leaves` more, or more descents would be of no use. With `refills_cache_hits`, leaves
  // that the cache answers do not count: the batch is fuller, but the search depends on what the cache holds.
  int fill(nn::Batch& batch, int leaves, bool refills_cache_hits);
  // With `may_put_off`, df-pn only fills the time until the batch is ready, apart from searches that are overdue.
  void find_mates(mate::Prover& prover, bool may_put_off = false);
  void apply(const nn::Batch& batch);
  // In place of apply(), when the batch has failed.
  void abandon();

  // Since the last call.
  Counts take_counts() { return std::exchange(counts_, {}); }

 private:
  static constexpr int kNoEdge = -1;

  // What playouts bring back to a move, from the view of the side that plays it.
  struct Backup {
    int playouts = 0;
    Moments moments;
    // These two are set only by the playout that finds the verdict, or finds or makes the node.
    Verdict verdict;
    Node* node = nullptr;

    void add(int count, const Moments& more);
  };
  // The visits that went down one move in one descent. An edge comes after its parent, which leads to its node.
  struct Edge {
    Node* node;
    int child;
    int parent;
    int visits;
    Color mover;
    Move move;
    // Before the move, until the move limit.
    int plies_left;
    // Of the position after the move.
    History::Entry reached;
    Backup backup;
  };
  // The far end of an edge.
  struct Arrival {
    Position position;
    int edge;
    // Null at a leaf.
    Node* node;
    // At a leaf: what is assumed of the edge's move so far, perhaps from another path, and whether it had a node that
    // was pruned.
    Verdict assumed;
    bool was_pruned = false;
  };
  struct MateSearch {
    Arrival arrival;
    int round;
    int nodes;
    bool is_overdue;
  };
  // A position in the batch.
  struct Query {
    int result;
    // Where its legal moves begin in moves_.
    std::size_t first_move;
  };
  struct Leaf {
    Position position;
    int edge;
    Query query;
  };
  struct Renewal {
    Position position;
    Node* node;
    Query query;
  };

  void descend(Node& root, int visits);
  void enter(const Arrival& arrival, int visits);
  void plan_mate_search(const Arrival& arrival);
  void share_out(Node& node, int visits, bool is_root);
  void reach_node(const Arrival& arrival);
  void reach_leaf(const Arrival& arrival);
  void end_playouts(int edge, int count, Verdict verdict);
  Repetition repetition_after(int edge);
  int draw_value_at(int edge);
  Verdict judge_leaf(const Arrival& arrival, bool has_legal_move);
  Verdict assume(int edge, const Repetition& repetition);
  Query ask(const Position& position, const MoveList& moves);
  MoveContext context_after(int edge, const Node& node) const;
  void learn_correction(int edge, const Node& node);
  void back_up();
  void back_up_last_node();
  void back_up_edge(const Edge& edge, Child& child);

  Search& search_;
  nn::Batch* batch_ = nullptr;
  // The positions of the game up to the root.
  History history_;
  std::uint64_t start_count_ = 0;
  std::vector<Edge> edges_;
  std::vector<Leaf> leaves_;
  std::vector<MateSearch> mate_searches_;
  std::vector<Renewal> renewals_;
  std::optional<Query> root_query_;
  std::vector<Move> moves_;
  int playouts_ = 0;
  Graph::Growth growth_;
  Counts counts_;

  // Scratch space, kept between calls to save allocations.
  std::vector<Arrival> level_;
  std::vector<Arrival> next_level_;
  std::vector<Share> shares_;
  std::vector<Child> children_;
  std::vector<History::Entry> line_;
};

}  // namespace tokin::mcts
