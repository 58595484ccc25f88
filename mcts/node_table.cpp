#include "mcts/node_table.h"

#include <mutex>
#include <utility>

#include "io/prefetch.h"

namespace tokin::mcts {
namespace {

constexpr std::uint32_t tag_of(std::uint64_t key) { return static_cast<std::uint32_t>(key >> 32) | 1; }

}  // namespace

void NodeTable::prepare_for(std::int64_t nodes) {
  constexpr std::int64_t kMostInOneShard = 4096;
  constexpr std::size_t kShards = 1024;
  if (shards_.size() > 1 || nodes <= kMostInOneShard) return;
  const std::vector<Shard> whole = std::exchange(shards_, std::vector<Shard>(kShards));
  for (Node* const node : whole[0].nodes()) {
    if (node != nullptr) shard_of(node->key()).insert(node);
  }
}

void NodeTable::expect(std::uint64_t key) {
  Shard& shard = shard_of(key);
  const std::scoped_lock lock(shard);
  shard.expect(key);
}

Node* NodeTable::find(std::uint64_t key, int move_count) {
  Shard& shard = shard_of(key);
  const std::scoped_lock lock(shard);
  return shard.find(key, move_count);
}

Node* NodeTable::insert(Node* node) {
  Shard& shard = shard_of(node->key());
  const std::scoped_lock lock(shard);
  if (Node* const equal = shard.find(node->key(), node->move_count())) return equal;
  shard.insert(node);
  return node;
}

void NodeTable::erase(const Node* node) {
  Shard& shard = shard_of(node->key());
  const std::scoped_lock lock(shard);
  shard.erase(node);
}

void NodeTable::Shard::expect(std::uint64_t key) const {
  const std::size_t slot = home_of(tag_of(key));
  prefetch(&tags_[slot]);
  prefetch(&nodes_[slot]);
}

Node* NodeTable::Shard::find(std::uint64_t key, int move_count) const {
  const std::uint32_t tag = tag_of(key);
  for (std::size_t slot = home_of(tag); tags_[slot] != 0; slot = after(slot)) {
    if (tags_[slot] != tag) continue;
    Node* const node = nodes_[slot];
    if (node->key() == key && node->move_count() == move_count && node->try_add_reference()) return node;
  }
  return nullptr;
}

void NodeTable::Shard::insert(Node* node) {
  if (5 * (count_ + 1) > 4 * tags_.size()) resize(tags_.size() * 5 / 4);
  place(tag_of(node->key()), node);
  ++count_;
}

void NodeTable::Shard::erase(const Node* node) {
  std::size_t hole = home_of(tag_of(node->key()));
  while (nodes_[hole] != node) hole = after(hole);
  // A later entry moves into the hole if a probe from its home would otherwise stop there.
  for (std::size_t slot = after(hole); tags_[slot] != 0; slot = after(slot)) {
    const std::size_t home = home_of(tags_[slot]);
    const bool is_reached = hole < slot ? hole < home && home <= slot : hole < home || home <= slot;
    if (is_reached) continue;
    tags_[hole] = tags_[slot];
    nodes_[hole] = nodes_[slot];
    hole = slot;
  }
  tags_[hole] = 0;
  nodes_[hole] = nullptr;
  constexpr std::size_t kNotWorthShrinking = 64;
  if (8 * --count_ < tags_.size() && tags_.size() > kNotWorthShrinking) resize(tags_.size() / 2);
}

void NodeTable::Shard::place(std::uint32_t tag, Node* node) {
  std::size_t slot = home_of(tag);
  while (tags_[slot] != 0) slot = after(slot);
  tags_[slot] = tag;
  nodes_[slot] = node;
}

void NodeTable::Shard::resize(std::size_t slots) {
  std::vector<std::uint32_t> tags(slots);
  std::vector<Node*> nodes(slots);
  tags.swap(tags_);
  nodes.swap(nodes_);
  for (std::size_t slot = 0; slot < tags.size(); ++slot) {
    if (tags[slot] != 0) place(tags[slot], nodes[slot]);
  }
}

}  // namespace tokin::mcts
