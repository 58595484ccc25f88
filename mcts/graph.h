#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "engine/rules/game.h"
#include "mcts/node.h"
#include "mcts/node_table.h"

namespace tokin::mcts {

// The nodes under one position of a game, and the memory that they take. A node's key includes its move number, so the
// graph has no cycles, and a node is freed when the last reference to it is. References that are cut off become
// garbage, which the threads that make new nodes drop a few at a time. So neither a new root nor a full graph ever
// costs a pause.
class Graph {
 public:
  // What a thread has added since it last reported.
  struct Growth {
    std::int64_t nodes = 0;
    std::int64_t bytes = 0;
  };

  Graph() = default;
  ~Graph();  // NOLINT(bugprone-exception-escape)

  // Whether `game` is the graph's own, or that with more moves. Up to `taken_back` of the graph's last may differ.
  bool leads_to(const Game& game, std::size_t taken_back = 0) const;
  // If the graph leads to the game and `may_reuse`, keeps what lies under its last position. Otherwise no node that
  // exists now will be found again. During these two, no other thread may be in the graph.
  void move_root(const Game& game, bool may_reuse);
  void expect_nodes(std::int64_t more) { table_.prepare_for(nodes() + more); }

  const Game& game() const { return game_; }
  // Null until it is evaluated.
  Node* root() const { return root_.load(std::memory_order_acquire); }
  void set_root(Node* node) { root_.store(node, std::memory_order_release); }

  std::uint64_t key_of(const Position& position) const;
  // A hint that the position may be looked for soon.
  void expect(const Position& position) { table_.expect(key_of(position)); }
  // A new reference to the position's node, or null.
  Node* find(const Position& position, int move_count) { return table_.find(key_of(position), move_count); }
  // Takes a new node. If its position has got one in the meantime, destroys it and returns a reference to that.
  Node* add(Node* node, Growth& growth);
  void release(Node* node) { discard(garbage_, {&node, 1}); }

  // Garbage included.
  std::int64_t bytes() const { return bytes_.load(std::memory_order_relaxed); }
  std::int64_t nodes() const { return nodes_.load(std::memory_order_relaxed); }
  static std::int64_t bytes_of(const Node& node) {
    return node.bytes() + (node.key() == Node::kNoKey ? 0 : NodeTable::kBytesPerNode);
  }
  void count(const Growth& growth);

  // For any thread, after it has made `new_nodes`: frees a few nodes of garbage for each. Once the garbage is gone and
  // the graph nears `most_bytes`, it cuts the least visited moves off their nodes; they keep their visits and values.
  void make_room(std::int64_t new_nodes, std::int64_t most_bytes);
  void free_all_garbage();

  // `first`, then the best replies as far as the graph knows them.
  std::vector<Move> line_after(Move first) const;

 private:
  // References that are to be dropped.
  struct Garbage {
    std::mutex mutex;
    std::vector<Node*> nodes;
    std::atomic<bool> is_empty = true;
  };
  // A walk over the graph that cuts off little-visited moves, a few nodes at each call. Nothing else cuts during a
  // search, so the nodes in `waiting` stay alive between calls.
  struct Sweep {
    std::vector<Node*> waiting;
    // A move with fewer visits is cut off.
    std::uint32_t least_visits = 2;
    std::uint8_t number = 0;
    std::int64_t looked_at = 0;
    std::int64_t cuts = 0;
  };

  static void discard(Garbage& garbage, std::span<Node* const> nodes);
  // Returns how many nodes it has freed.
  std::int64_t free_garbage(Garbage& garbage, std::int64_t most_nodes);
  // These two need the sweep's mutex, and a root.
  void sweep(std::int64_t most_nodes);
  void restart_sweep();

  Game game_;
  std::atomic<Node*> root_ = nullptr;
  std::atomic<std::int64_t> bytes_ = 0;
  std::atomic<std::int64_t> nodes_ = 0;

  NodeTable table_;
  // Part of every key. It changes when the nodes must be forgotten.
  std::uint64_t salt_ = 0;
  // Its nodes have the present salt, so a transposition may still find and save them.
  Garbage garbage_;
  // Its nodes have an earlier one.
  Garbage earlier_garbage_;

  std::mutex sweep_mutex_;
  Sweep sweep_;
};

}  // namespace tokin::mcts
