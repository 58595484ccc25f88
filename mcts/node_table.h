#pragma once

#include <cstdint>
#include <vector>

#include "mcts/node.h"

namespace tokin::mcts {

// The transposition table: finds nodes by their keys, for any number of threads. It holds no references. Each shard
// grows by itself, so that no thread ever waits for the whole table to be copied.
class NodeTable {
 public:
  // The most that a node takes of a growing table.
  static constexpr std::int64_t kBytesPerNode = 19;

  // Splits the table into shards if that many nodes need it. Thousands of small searches are better off without. No
  // other thread may be in the table.
  void prepare_for(std::int64_t nodes);

  // A hint that the key will be used soon.
  void expect(std::uint64_t key);
  // A new reference to the node, or null. The count of moves guards against two positions with one key.
  Node* find(std::uint64_t key, int move_count);
  // Returns a new reference to an equal node if there is one. Otherwise adds `node`, and returns it.
  Node* insert(Node* node);
  void erase(const Node* node);

 private:
  // Open addressing with linear probing. A tag is the upper half of a key, and decides the slot.
  class alignas(64) Shard {
   public:
    void lock() { lock_.lock(); }
    void unlock() { lock_.unlock(); }

    void expect(std::uint64_t key) const;
    Node* find(std::uint64_t key, int move_count) const;
    void insert(Node* node);
    void erase(const Node* node);
    // With nulls among them.
    const std::vector<Node*>& nodes() const { return nodes_; }

   private:
    std::size_t home_of(std::uint32_t tag) const { return std::uint64_t{tag} * tags_.size() >> 32; }
    std::size_t after(std::size_t slot) const { return slot + 1 == tags_.size() ? 0 : slot + 1; }
    void place(std::uint32_t tag, Node* node);
    void resize(std::size_t slots);

    // 0 in an empty slot. They lie apart from the nodes, so that a probe reads one cache line.
    std::vector<std::uint32_t> tags_ = std::vector<std::uint32_t>(8);
    std::vector<Node*> nodes_ = std::vector<Node*>(8);
    std::size_t count_ = 0;
    SpinLock lock_;
  };

  Shard& shard_of(std::uint64_t key) { return shards_[key >> 1 & (shards_.size() - 1)]; }

  std::vector<Shard> shards_ = std::vector<Shard>(1);
};

}  // namespace tokin::mcts
