#include "book/leaves.h"

#include <queue>

#include "engine/formats/score.h"

namespace tokin::book {
namespace {

// Keeps the cheapest of the leaves that it is offered, each position once.
class CheapestLeaves {
 public:
  CheapestLeaves(std::size_t count, const std::unordered_set<std::uint64_t>& left_out)
      : count_(count), left_out_(left_out) {}

  // Nothing that costs more can be among them.
  std::int64_t highest_cost() const { return highest_cost_; }

  void offer(const GraphLeaf& leaf) {
    if (leaf.cost > highest_cost_ || left_out_.contains(leaf.key)) return;
    leaves_.push_back(leaf);
    if (leaves_.size() >= 4 * count_) cut();
  }

  std::vector<GraphLeaf> take() {
    cut();
    return std::move(leaves_);
  }

 private:
  void cut() {
    std::ranges::sort(leaves_, {}, [](const GraphLeaf& leaf) { return std::tie(leaf.key, leaf); });
    const auto is_same = [](const GraphLeaf& first, const GraphLeaf& second) { return first.key == second.key; };
    leaves_.erase(std::unique(leaves_.begin(), leaves_.end(), is_same), leaves_.end());
    std::ranges::sort(leaves_);
    if (leaves_.size() < count_) return;
    leaves_.resize(count_);
    highest_cost_ = leaves_.back().cost;
  }

  std::size_t count_;
  const std::unordered_set<std::uint64_t>& left_out_;
  std::vector<GraphLeaf> leaves_;
  std::int64_t highest_cost_ = std::numeric_limits<std::int64_t>::max();
};

// Dijkstra's algorithm, for the side `own`.
void offer_leaves(const LeafQuery& query, const LeafSettings& settings, Color own, CheapestLeaves& leaves) {
  using Visit = std::pair<std::int64_t, std::uint32_t>;
  std::priority_queue<Visit, std::vector<Visit>, std::greater<>> queue;
  std::vector<bool> is_visited(query.nodes.size());
  for (const GraphRoot& root : query.roots) {
    const std::int64_t cost = std::int64_t{settings.ply_cost} * root.plies;
    if (query.nodes[root.node].has_score) {
      queue.emplace(cost, root.node);
    } else if (query.nodes[root.node].move_number <= settings.max_ply) {
      leaves.offer({cost, root.node, GraphLeaf::kNodeItself, root.key});
    }
  }
  while (!queue.empty() && queue.top().first <= leaves.highest_cost()) {
    const auto [cost, index] = queue.top();
    queue.pop();
    const GraphNode& node = query.nodes[index];
    if (is_visited[index] || node.move_number >= settings.max_ply) continue;
    is_visited[index] = true;
    const int factor = node.mover == own ? settings.own_loss_factor : 1;
    for (int number = 0; number < std::ssize(node.edges); ++number) {
      const GraphEdge& edge = node.edges[number];
      const int score = backed_score(edge, query.values);
      if (score != kNoScore && std::abs(score) >= kWinningScore) continue;
      const std::int64_t loss = score == kNoScore ? 0 : std::int64_t{query.values[index].score} - score;
      const std::int64_t total = cost + factor * loss + settings.ply_cost;
      if (!leads_to_score(edge, query.nodes)) {
        leaves.offer({total, index, number, edge.key});
      } else if (!is_visited[edge.child]) {
        queue.emplace(total, edge.child);
      }
    }
  }
}

}  // namespace

std::vector<GraphLeaf> cheapest_leaves(const LeafQuery& query, const LeafSettings& settings, std::size_t count) {
  if (count == 0) return {};
  CheapestLeaves leaves(count, query.left_out);
  for (const Color own : {kBlack, kWhite}) offer_leaves(query, settings, own, leaves);
  return leaves.take();
}

}  // namespace tokin::book
