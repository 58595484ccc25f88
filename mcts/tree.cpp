#include "mcts/tree.h"

#include <boost/container/small_vector.hpp>
#include <limits>
#include <utility>

#include "io/prefetch.h"

namespace tokin::mcts {
namespace {

using NodeList = boost::container::small_vector<Node*, 512>;

// Cuts the node that the moves lead to out of the tree under `node`.
Node* detach(Node* node, std::span<const Move> moves) {
  for (const Move& move : moves) {
    if (node == nullptr) break;
    const auto child = std::ranges::find(node->children(), move, &Child::move);
    if (child == node->children().end()) return nullptr;
    node = &move == &moves.back() ? std::exchange(child->node, nullptr) : child->node;
  }
  return node;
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
Tree::~Tree() {
  move_root(game_, /*may_reuse=*/false);
  free_all_garbage();
}

bool Tree::leads_to(const Game& game) const {
  return game.start().key() == game_.start().key() && game.start().move_number() == game_.start().move_number() &&
         game.moves().size() >= game_.moves().size() &&
         std::equal(game_.moves().begin(), game_.moves().end(), game.moves().begin());
}

void Tree::move_root(const Game& game, bool may_reuse) {
  Node* const old_root = root();
  const bool reuses = may_reuse && leads_to(game);
  set_root(reuses ? detach(old_root, std::span(game.moves()).subspan(game_.moves().size())) : nullptr);
  game_ = game;
  if (root() == old_root) return;
  discard({&old_root, 1});
  sweep_ = {};
}

void Tree::count_growth(std::int64_t nodes, std::int64_t bytes) {
  nodes_.fetch_add(nodes, std::memory_order_relaxed);
  bytes_.fetch_add(bytes, std::memory_order_relaxed);
}

void Tree::make_room(int new_nodes, std::int64_t most_bytes) {
  // Sweeping starts a little below the cap, since the tree goes on growing until a sweep cuts enough.
  const std::int64_t mark = most_bytes - most_bytes / 12;
  std::int64_t to_free = std::int64_t{new_nodes} * (bytes() > mark ? 8 : 2);
  // Past the cap, a thread tries harder, and waits for its turn at the sweep.
  const bool insists = bytes() > most_bytes;
  for (int tries = insists ? 16 : 1; tries > 0 && to_free > 0; --tries) {
    if (!has_garbage_ && bytes() > mark) {
      std::unique_lock lock(sweep_mutex_, std::try_to_lock);
      if (!lock && insists) lock.lock();
      if (lock) sweep(to_free);
    }
    if (has_garbage_) to_free -= free_garbage(to_free);
  }
}

void Tree::free_all_garbage() { free_garbage(std::numeric_limits<std::int64_t>::max()); }

void Tree::discard(std::span<Node* const> subtrees) {
  const std::scoped_lock lock(garbage_mutex_);
  garbage_.insert(garbage_.end(), subtrees.begin(), subtrees.end());
  has_garbage_ = !garbage_.empty();
}

std::int64_t Tree::free_garbage(std::int64_t most_nodes) {
  std::int64_t nodes = 0;
  std::int64_t bytes = 0;
  for (NodeList below; nodes < most_nodes && has_garbage_; below.clear()) {
    std::unique_lock lock(garbage_mutex_);
    const Wave wave(garbage_, most_nodes - nodes);
    lock.unlock();
    for (const Node* node : wave) prefetch(node->children().data());
    for (Node* const node : wave) {
      for (const Child& child : node->children()) {
        if (child.node != nullptr) below.push_back(child.node);
      }
      bytes += node->bytes();
      Node::destroy(node);
    }
    nodes += wave.size();
    discard({below.data(), below.size()});
  }
  count_growth(-nodes, -bytes);
  return nodes;
}

void Tree::sweep(std::int64_t most_nodes) {
  if (sweep_.waiting.empty()) restart_sweep();
  NodeList cut;
  while (most_nodes > 0 && !sweep_.waiting.empty()) {
    const Wave wave(sweep_.waiting, most_nodes);
    for (Node* const node : wave) {
      const std::scoped_lock lock(*node);
      for (Child& child : node->children()) {
        if (child.node == nullptr) continue;
        if (child.visits < sweep_.least_visits && child.in_flight == 0) {
          cut.push_back(std::exchange(child.node, nullptr));
        } else {
          sweep_.waiting.push_back(child.node);
        }
      }
    }
    most_nodes -= wave.size();
    sweep_.looked_at += wave.size();
  }
  sweep_.cuts += std::ssize(cut);
  discard({cut.data(), cut.size()});
}

// A sweep that found too little to cut is follto_free by a harsher one, and one that found plenty by a milder one.
void Tree::restart_sweep() {
  constexpr std::uint32_t kMildest = 2;
  constexpr std::uint32_t kHarshest = 1U << 30;
  std::uint32_t visits = sweep_.least_visits;
  if (3 * sweep_.cuts < sweep_.looked_at) visits = std::min(2 * visits, kHarshest);
  if (sweep_.cuts > sweep_.looked_at) visits = std::max(visits / 2, kMildest);
  sweep_ = {.waiting = {root()}, .least_visits = visits};
}

std::vector<Move> Tree::line_after(Move first) const {
  // Every node on the line stays locked, or a sweep could free those below it. They are unlocked deepest first.
  constexpr std::size_t kLongestLine = 60;
  std::vector<std::unique_lock<Node>> locks;
  std::vector<Move> line;
  bool is_proven = false;
  for (Node* node = root(); node != nullptr && line.size() < kLongestLine;) {
    locks.emplace_back(*node);
    const std::vector<Child>& children = node->children();
    const auto child = line.empty() ? std::ranges::find(children, first, &Child::move)
                                    : std::ranges::min_element(children, ranks_before);
    if (child == children.end() || child->visits == 0) break;
    // The moves of a mate that df-pn found are not in the tree, and the most visited ones would be wrong.
    if (is_proven && !child->verdict.is_proven()) break;
    line.push_back(child->move);
    is_proven = child->verdict.is_proven();
    node = child->node;
  }
  while (!locks.empty()) locks.pop_back();
  return line.empty() ? std::vector{first} : line;
}

}  // namespace tokin::mcts
