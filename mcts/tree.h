#pragma once

#include <atomic>
#include <memory>
#include <stop_token>
#include <vector>

#include "engine/rules/game.h"
#include "mcts/node.h"

namespace tokin::mcts {

// The nodes under one position of a game, and the memory that they take.
class Tree {
 public:
  struct Release {
    Tree* tree;
    void operator()(Node* node) const;
  };
  // Nodes that were cut off. Any thread may drop them while the tree is in use; the tree must outlive them.
  using Garbage = std::unique_ptr<Node, Release>;

  Tree() = default;
  ~Tree() { release(root_); }

  // Keeps the subtree of the game's last position if the game continues the present one. No other thread may be in
  // the tree.
  [[nodiscard]] Garbage move_root(const Game& game, bool may_reuse);

  const Game& game() const { return game_; }
  // Null until it is evaluated.
  Node* root() const { return root_.load(std::memory_order_acquire); }
  void set_root(Node* node) { root_.store(node, std::memory_order_release); }

  // Garbage included.
  std::int64_t bytes() const { return bytes_.load(std::memory_order_relaxed); }
  std::int64_t nodes() const { return nodes_.load(std::memory_order_relaxed); }
  bool has_garbage() const { return garbage_count_ > 0; }
  void count_growth(std::int64_t nodes, std::int64_t bytes);

  // Frees the least visited subtrees until `bytes` remain; their moves keep their visits and values. One thread at a
  // time may do this, during a search.
  void prune(std::int64_t bytes, const std::stop_token& stop);

  // `first`, then the best replies as far as the tree knows them.
  std::vector<Move> line_after(Move first) const;

 private:
  void release(Node* top);
  void prune_below(std::uint32_t visits, const std::stop_token& stop);

  Game game_;
  std::atomic<Node*> root_ = nullptr;
  std::atomic<std::int64_t> bytes_ = 0;
  std::atomic<std::int64_t> nodes_ = 0;
  std::atomic<int> garbage_count_ = 0;
};

}  // namespace tokin::mcts
