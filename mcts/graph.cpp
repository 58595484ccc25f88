#include "mcts/graph.h"

#include <boost/container/small_vector.hpp>
#include <limits>
#include <utility>

#include "engine/split_mix.h"
#include "io/prefetch.h"

namespace tokin::mcts {
namespace {

using NodeList = boost::container::small_vector<Node*, 512>;

// Null if the moves leave the graph.
Node* node_after(Node* node, std::span<const Move> moves) {
  for (const Move move : moves) {
    if (node == nullptr) break;
    const auto child = std::ranges::find(node->children(), move, &Child::move);
    node = child == node->children().end() ? nullptr : child->node;
  }
  return node;
}

// Whether a position has occurred for the third time since the game had `plies` moves.
bool has_new_third_occurrence(const Game& game, std::size_t plies) {
  while (plies < game.moves().size()) {
    if (game.history().repetition_at(static_cast<int>(++plies)).occurrences >= Repetition::kEndsGame - 1) return true;
  }
  return false;
}

// Nodes from the top of a stack, taken together so that their cache misses overlap.
class Wave {
 public:
  Wave(std::vector<Node*>& stack, std::int64_t most_nodes)
      : size_(std::min({std::ssize(stack), std::ssize(nodes_), static_cast<std::ptrdiff_t>(most_nodes)})) {
    std::copy(stack.end() - size_, stack.end(), nodes_.begin());
    stack.erase(stack.end() - size_, stack.end());
    for (const Node* node : *this) prefetch(node);
  }

  Node* const* begin() const { return nodes_.data(); }
  Node* const* end() const { return begin() + size_; }
  std::ptrdiff_t size() const { return size_; }

 private:
  std::array<Node*, 64> nodes_;
  std::ptrdiff_t size_;
};

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): the lists of nodes to free are far smaller than what they free.
Graph::~Graph() {
  move_root(game_, /*may_reuse=*/false);
  free_all_garbage();
}

bool Graph::leads_to(const Game& game, std::size_t taken_back) const {
  const auto differing = std::ranges::mismatch(game_.moves(), game.moves()).in1;
  return game.start().key() == game_.start().key() && game.start().move_number() == game_.start().move_number() &&
         std::cmp_less_equal(game_.moves().end() - differing, taken_back);
}

void Graph::move_root(const Game& game, bool may_reuse) {
  Node* const old_root = root();
  // A proof that passes through a position is void once the game would end there.
  const bool reuses = may_reuse && leads_to(game) && !has_new_third_occurrence(game, game_.moves().size());
  Node* const new_root = reuses ? node_after(old_root, std::span(game.moves()).subspan(game_.moves().size())) : nullptr;
  game_ = game;
  if (new_root != old_root) {
    if (new_root != nullptr) new_root->try_add_reference();
    set_root(new_root);
    if (old_root != nullptr) discard(garbage_, {&old_root, 1});
    sweep_ = {.number = sweep_.number};
  }
  if (reuses) return;
  salt_ = scrambled(salt_ + 1);
  discard(earlier_garbage_, std::exchange(garbage_.nodes, {}));
  garbage_.is_empty = true;
}

std::uint64_t Graph::key_of(const Position& position) const {
  return (position.key() ^ scrambled(salt_ + position.move_number())) | 1;
}

Node* Graph::add(Node* node, Growth& growth) {
  // Once the node is in the table, other threads may add to it.
  const std::int64_t bytes = bytes_of(*node);
  Node* const kept = node->key() == Node::kNoKey ? node : table_.insert(node);
  if (kept != node) {
    delete node;
  } else {
    ++growth.nodes;
    growth.bytes += bytes;
  }
  return kept;
}

void Graph::count(const Growth& growth) {
  nodes_.fetch_add(growth.nodes, std::memory_order_relaxed);
  bytes_.fetch_add(growth.bytes, std::memory_order_relaxed);
}

void Graph::make_room(std::int64_t new_nodes, std::int64_t most_bytes) {
  // Sweeping starts a little below the cap, since the graph goes on growing until a sweep cuts enough.
  const std::int64_t mark = most_bytes - most_bytes / 12;
  const bool is_full = bytes() > mark && earlier_garbage_.is_empty;
  std::int64_t to_free = new_nodes * (is_full ? 8 : 4);
  // Past the cap, a thread tries harder, and waits for its turn at the sweep.
  const bool insists = bytes() > most_bytes;
  for (int tries = insists ? 16 : 1; tries > 0 && to_free > 0; --tries) {
    if (garbage_.is_empty && earlier_garbage_.is_empty && bytes() > mark) {
      std::unique_lock lock(sweep_mutex_, std::try_to_lock);
      if (!lock && insists) lock.lock();
      if (lock) sweep(to_free);
    }
    // In this order, or what a transposition can still save would depend on how much earlier games have left.
    to_free -= free_garbage(garbage_, to_free);
    to_free -= free_garbage(earlier_garbage_, to_free);
  }
}

void Graph::free_all_garbage() {
  for (Garbage* garbage : {&garbage_, &earlier_garbage_})
    free_garbage(*garbage, std::numeric_limits<std::int64_t>::max());
}

void Graph::discard(Garbage& garbage, std::span<Node* const> nodes) {
  const std::scoped_lock lock(garbage.mutex);
  garbage.nodes.insert(garbage.nodes.end(), nodes.begin(), nodes.end());
  garbage.is_empty = garbage.nodes.empty();
}

std::int64_t Graph::free_garbage(Garbage& garbage, std::int64_t most_nodes) {
  if (garbage.is_empty) return 0;
  Growth growth;
  NodeList dead;
  for (NodeList below; - growth.nodes < most_nodes && !garbage.is_empty; below.clear(), dead.clear()) {
    std::unique_lock lock(garbage.mutex);
    const Wave wave(garbage.nodes, most_nodes + growth.nodes);
    lock.unlock();
    for (Node* const node : wave) {
      if (!node->drop_reference()) continue;
      dead.push_back(node);
      prefetch(node->children().data());
      if (node->key() != Node::kNoKey) table_.expect(node->key());
    }
    for (Node* const node : dead) {
      if (node->key() != Node::kNoKey) table_.erase(node);
      for (const Child& child : node->children()) {
        if (child.node != nullptr) below.push_back(child.node);
      }
      --growth.nodes;
      growth.bytes -= bytes_of(*node);
      delete node;
    }
    discard(garbage, {below.data(), below.size()});
  }
  count(growth);
  return -growth.nodes;
}

void Graph::sweep(std::int64_t most_nodes) {
  if (sweep_.waiting.empty()) restart_sweep();
  NodeList cut;
  while (most_nodes > 0 && !sweep_.waiting.empty()) {
    const Wave wave(sweep_.waiting, most_nodes);
    for (Node* const node : wave) {
      const std::scoped_lock lock(*node);
      if (!node->mark_swept(sweep_.number)) continue;
      for (Child& child : node->children()) {
        if (child.node == nullptr) continue;
        if (child.visits < sweep_.least_visits && child.in_flight == 0) {
          cut.push_back(std::exchange(child.node, nullptr));
          child.is_shared = 0;
        } else {
          sweep_.waiting.push_back(child.node);
        }
      }
    }
    most_nodes -= wave.size();
    sweep_.looked_at += wave.size();
  }
  sweep_.cuts += std::ssize(cut);
  discard(garbage_, {cut.data(), cut.size()});
}

// A sweep that found too little to cut is followed by a harsher one, and one that found plenty by a milder one.
void Graph::restart_sweep() {
  constexpr std::uint32_t kMildest = 2;
  constexpr std::uint32_t kHarshest = 1U << 30;
  std::uint32_t visits = sweep_.least_visits;
  if (3 * sweep_.cuts < sweep_.looked_at) visits = std::min(2 * visits, kHarshest);
  if (sweep_.cuts > sweep_.looked_at) visits = std::max(visits / 2, kMildest);
  // New nodes carry the number 0.
  const auto number = static_cast<std::uint8_t>(sweep_.number % 255 + 1);
  sweep_ = {.waiting = {root()}, .least_visits = visits, .number = number};
}

std::vector<Move> Graph::line_after(Move first) const {
  // Every node on the line stays locked, or a sweep could free those below it. They are unlocked deepest first.
  constexpr std::size_t kLongestLine = 60;
  std::vector<std::unique_lock<Node>> locks;
  std::vector<Move> line;
  bool is_proven = false;
  for (Node* node = root(); node != nullptr && line.size() < kLongestLine;) {
    locks.emplace_back(*node);
    const Children& children = node->children();
    const auto child = line.empty() ? std::ranges::find(children, first, &Child::move)
                                    : std::ranges::min_element(children, ranks_before);
    if (child == children.end() || child->visits == 0) break;
    // The moves of a mate that df-pn found are not in the graph, and the most visited ones would be wrong.
    if (is_proven && !child->verdict.is_proven()) break;
    line.push_back(child->move);
    is_proven = child->verdict.is_proven();
    node = child->node;
  }
  while (!locks.empty()) locks.pop_back();
  return line.empty() ? std::vector{first} : line;
}

}  // namespace tokin::mcts
