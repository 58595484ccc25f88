#include "mcts/tree.h"

#include <mutex>
#include <utility>

namespace tokin::mcts {
namespace {

bool continues(const Game& later, const Game& earlier) {
  return later.start().key() == earlier.start().key() && later.start().move_number() == earlier.start().move_number() &&
         later.moves().size() >= earlier.moves().size() &&
         std::equal(earlier.moves().begin(), earlier.moves().end(), later.moves().begin());
}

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

}  // namespace

void Tree::Release::operator()(Node* node) const {
  tree->release(node);
  --tree->garbage_count_;
}

Tree::Garbage Tree::move_root(const Game& game, bool may_reuse) {
  Node* const old_root = root();
  const bool reuses = may_reuse && continues(game, game_);
  set_root(reuses ? detach(old_root, std::span(game.moves()).subspan(game_.moves().size())) : nullptr);
  game_ = game;
  Garbage garbage(root() == old_root ? nullptr : old_root, {this});
  if (garbage) ++garbage_count_;
  return garbage;
}

void Tree::count_growth(std::int64_t nodes, std::int64_t bytes) {
  nodes_.fetch_add(nodes, std::memory_order_relaxed);
  bytes_.fetch_add(bytes, std::memory_order_relaxed);
}

void Tree::release(Node* top) {
  // A waiting search can use the memory long before a large tree is all freed.
  constexpr std::int64_t kNodesPerReport = 4096;
  std::vector<Node*> waiting;
  std::int64_t nodes = 0;
  std::int64_t bytes = 0;
  for (Node* node = top; node != nullptr;) {
    for (const Child& child : node->children()) {
      if (child.node != nullptr) waiting.push_back(child.node);
    }
    bytes += node->bytes();
    Node::destroy(node);
    if (++nodes == kNodesPerReport || waiting.empty()) count_growth(-std::exchange(nodes, 0), -std::exchange(bytes, 0));
    if (waiting.empty()) return;
    node = waiting.back();
    waiting.pop_back();
  }
}

void Tree::prune(std::int64_t bytes, const std::stop_token& stop) {
  if (root() == nullptr) return;
  for (std::uint32_t visits = 2; visits != 0 && this->bytes() > bytes && !stop.stop_requested(); visits *= 2) {
    prune_below(visits, stop);
  }
}

void Tree::prune_below(std::uint32_t visits, const std::stop_token& stop) {
  std::vector<Node*> waiting = {root()};
  std::vector<Node*> cut;
  while (!waiting.empty() && !stop.stop_requested()) {
    Node* const node = waiting.back();
    waiting.pop_back();
    {
      const std::scoped_lock lock(*node);
      for (Child& child : node->children()) {
        if (child.node == nullptr) continue;
        if (child.visits < visits && child.in_flight == 0) {
          cut.push_back(std::exchange(child.node, nullptr));
        } else {
          waiting.push_back(child.node);
        }
      }
    }
    for (Node* const subtree : cut) release(subtree);
    cut.clear();
  }
}

std::vector<Move> Tree::line_after(Move first) const {
  // Pruning could free the nodes below a lock that is given up, so they are all kept, and the deepest goes first.
  constexpr std::size_t kLongestLine = 60;
  std::vector<std::unique_lock<Node>> locks;
  std::vector<Move> line;
  for (Node* node = root(); node != nullptr && line.size() < kLongestLine;) {
    locks.emplace_back(*node);
    const std::vector<Child>& children = node->children();
    const auto child = line.empty() ? std::ranges::find(children, first, &Child::move)
                                    : std::ranges::min_element(children, ranks_before);
    if (child == children.end() || child->visits == 0) break;
    line.push_back(child->move);
    node = child->node;
  }
  while (!locks.empty()) locks.pop_back();
  return line.empty() ? std::vector{first} : line;
}

}  // namespace tokin::mcts
