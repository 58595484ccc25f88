#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "engine/rules/game.h"
#include "mcts/node.h"

namespace tokin::mcts {

// The nodes under one position of a game, and the memory that they take. Nodes that are cut off become garbage, which
// the threads that make new nodes free a little at a time. So neither a new root nor a full tree ever costs a pause.
class Tree {
 public:
  Tree() = default;
  ~Tree();  // NOLINT(bugprone-exception-escape)

  // Whether `game` is the tree's own, or that with more moves.
  bool leads_to(const Game& game) const;
  // If the tree leads to the game and `may_reuse`, keeps the subtree of its last position. No other thread may be in
  // the tree.
  void move_root(const Game& game, bool may_reuse);

  const Game& game() const { return game_; }
  // Null until it is evaluated.
  Node* root() const { return root_.load(std::memory_order_acquire); }
  void set_root(Node* node) { root_.store(node, std::memory_order_release); }

  // Garbage included.
  std::int64_t bytes() const { return bytes_.load(std::memory_order_relaxed); }
  std::int64_t nodes() const { return nodes_.load(std::memory_order_relaxed); }
  void count_growth(std::int64_t nodes, std::int64_t bytes);

  // For any thread, after it has made `new_nodes`: frees a few nodes of garbage for each. Once the garbage is gone and
  // the tree nears `most_bytes`, it cuts off the least visited subtrees; their moves keep their visits and values.
  void make_room(int new_nodes, std::int64_t most_bytes);
  void free_all_garbage();

  // `first`, then the best replies as far as the tree knows them.
  std::vector<Move> line_after(Move first) const;

 private:
  // A walk over the tree that cuts off little-visited subtrees, a few nodes at each call. Nothing else cuts during a
  // search, so the nodes in `waiting` stay alive between calls.
  struct Sweep {
    std::vector<Node*> waiting;
    // A subtree with fewer visits is cut off.
    std::uint32_t least_visits = 2;
    std::int64_t looked_at = 0;
    std::int64_t cuts = 0;
  };

  void discard(std::span<Node* const> subtrees);
  // Returns how many nodes it has freed.
  std::int64_t free_garbage(std::int64_t most_nodes);
  // These two need the sweep's mutex, and a root.
  void sweep(std::int64_t most_nodes);
  void restart_sweep();

  Game game_;
  std::atomic<Node*> root_ = nullptr;
  std::atomic<std::int64_t> bytes_ = 0;
  std::atomic<std::int64_t> nodes_ = 0;

  std::mutex garbage_mutex_;
  std::vector<Node*> garbage_;
  std::atomic<bool> has_garbage_ = false;

  std::mutex sweep_mutex_;
  Sweep sweep_;
};

}  // namespace tokin::mcts
