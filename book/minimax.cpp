#include "book/minimax.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "engine/formats/score.h"

namespace tokin::book {
namespace {

// A graph with cycles has no order in which children come before their parents. So this is retrograde analysis, as for
// endgame tables, with the leaves taken by falling *margin*: their distance from a draw. At each margin, a node is won
// if one edge is, and lost once all are. The margin at which that first happens is its value. What stays open is drawn.
class Retrograde {
 public:
  Retrograde(std::span<const GraphNode> nodes, int draw_score)
      : nodes_(nodes), draw_score_(draw_score), states_(nodes.size()), first_parent_(nodes.size() + 2) {
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) count_edges(node);
    // Filling moves each start one place down, to its node's own index.
    std::partial_sum(first_parent_.begin(), first_parent_.end(), first_parent_.begin());
    parents_.resize(first_parent_.back());
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      const std::vector<GraphEdge>& edges = nodes_[node].edges;
      for (int edge = 0; edge < std::ssize(edges) && nodes_[node].has_score; ++edge) {
        if (leads_to_score(edges[edge], nodes_)) parents_[first_parent_[edges[edge].child + 1]++] = {node, edge};
      }
    }
  }

  std::vector<BackedValue> solve() {
    propagate();
    std::ranges::sort(leaves_, {}, [](const Leaf& leaf) { return std::pair(-std::abs(leaf.lead), leaf.place.node); });
    for (const Leaf& leaf : leaves_) {
      margin_ = std::abs(leaf.lead);
      take_result(leaf.place, /*is_win=*/leaf.lead > 0, /*is_check=*/false);
      propagate();
    }
    std::vector<BackedValue> values(nodes_.size());
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].has_score) values[node] = {score_of(node), states_[node].best_edge};
    }
    choose_edges_that_do_not_win(values);
    return values;
  }

 private:
  // The margin of a loss by perpetual check.
  static constexpr int kForfeit = std::numeric_limits<int>::max();

  struct Place {
    std::uint32_t node;
    int edge;
  };
  // A node's best leaf, which stands for all of them.
  struct Leaf {
    Place place;
    // Its score less that of a draw.
    int lead;
  };
  struct State {
    // 0 while it is open.
    int lead = 0;
    int best_edge = 0;
    // The edges that are not yet lost, and those of them that give no check. The best leaf counts as a quiet one.
    int edges_left = 0;
    int quiet_edges_left = 0;
  };

  int draw_score_at(std::uint32_t node) const { return nodes_[node].mover == kBlack ? draw_score_ : -draw_score_; }
  bool is_open(std::uint32_t node) const { return states_[node].lead == 0; }

  int score_of(std::uint32_t node) const {
    const int lead = states_[node].lead;
    if (std::abs(lead) == kForfeit) return lead > 0 ? largest_score_ : -largest_score_;
    return lead + draw_score_at(node);
  }

  void count_edges(std::uint32_t node) {
    if (!nodes_[node].has_score) return;
    const std::vector<GraphEdge>& edges = nodes_[node].edges;
    State& state = states_[node];
    const GraphEdge* best_leaf = nullptr;
    for (const GraphEdge& edge : edges) {
      if (leads_to_score(edge, nodes_)) {
        ++first_parent_[edge.child + 2];
        ++state.edges_left;
        if (!nodes_[edge.child].in_check) ++state.quiet_edges_left;
      } else if (edge.score != kNoScore) {
        largest_score_ = std::max(largest_score_, std::abs(edge.score));
        if (best_leaf == nullptr || edge.score > best_leaf->score) best_leaf = &edge;
      }
    }
    if (best_leaf != nullptr) {
      ++state.edges_left;
      ++state.quiet_edges_left;
      const int lead = best_leaf->score - draw_score_at(node);
      if (lead != 0) leaves_.push_back({{node, static_cast<int>(best_leaf - edges.data())}, lead});
    }
    if (state.quiet_edges_left == 0) checkers_.push_back(node);
  }

  void decide(Place place, bool is_win) {
    states_[place.node].lead = is_win ? margin_ : -margin_;
    states_[place.node].best_edge = place.edge;
    decided_.push_back(place.node);
  }

  void take_result(Place place, bool is_win, bool is_check) {
    if (!is_open(place.node)) return;
    State& state = states_[place.node];
    if (is_win || --state.edges_left == 0) return decide(place, is_win);
    if (!is_check) --state.quiet_edges_left;
    if (state.quiet_edges_left == 0) checkers_.push_back(place.node);
  }

  void propagate() {
    while (true) {
      // By index, as the list grows meanwhile. First in, first out, so that a win takes its shortest way.
      for (std::size_t next = 0; next < decided_.size();) {
        const std::uint32_t node = decided_[next++];
        for (std::size_t parent = first_parent_[node]; parent < first_parent_[node + 1]; ++parent) {
          take_result(parents_[parent], /*is_win=*/states_[node].lead < 0, nodes_[node].in_check);
        }
      }
      decided_.clear();
      if (checkers_.empty()) return;
      const std::uint32_t checker = checkers_.back();
      checkers_.pop_back();
      if (is_open(checker)) find_perpetual_checks(checker);
    }
  }

  bool leads_to_open(const GraphEdge& edge) const { return leads_to_score(edge, nodes_) && is_open(edge.child); }

  // The mover of `start` has only checks left. Decides the nodes after it from which the defender can keep that so.
  void find_perpetual_checks(std::uint32_t start) {
    const auto is_checker = [&](std::uint32_t node) { return nodes_[node].mover == nodes_[start].mover; };
    std::vector<std::uint32_t> reached = {start};
    std::unordered_map<std::uint32_t, bool> is_trapped = {{start, true}};
    for (std::size_t next = 0; next < reached.size();) {
      for (const GraphEdge& edge : nodes_[reached[next++]].edges) {
        if (!leads_to_open(edge)) continue;
        const bool may_be_trapped = !is_checker(edge.child) || states_[edge.child].quiet_edges_left == 0;
        if (is_trapped.emplace(edge.child, may_be_trapped).second && may_be_trapped) reached.push_back(edge.child);
      }
    }
    const auto stays = [&](const GraphEdge& edge) { return leads_to_open(edge) && is_trapped[edge.child]; };
    const auto escapes = [&](const GraphEdge& edge) { return leads_to_open(edge) && !is_trapped[edge.child]; };
    std::ranges::reverse(reached);
    for (std::size_t size = 0; std::exchange(size, reached.size()) != reached.size();) {
      for (const std::uint32_t node : reached) {
        const std::vector<GraphEdge>& edges = nodes_[node].edges;
        is_trapped[node] = is_checker(node) ? std::ranges::none_of(edges, escapes) : std::ranges::any_of(edges, stays);
      }
      std::erase_if(reached, [&](std::uint32_t node) { return !is_trapped[node]; });
    }
    for (const std::uint32_t node : reached) {
      const std::vector<GraphEdge>& edges = nodes_[node].edges;
      if (is_checker(node)) decide({node, static_cast<int>(std::ranges::find_if(edges, stays) - edges.begin())}, false);
    }
  }

  // Any edge that keeps the value will do, but for a check that may lead round to the same checks again. So a check is
  // taken only once every good answer to it leads to a node that has its edge.
  void choose_edges_that_do_not_win(std::span<BackedValue> values) const {
    std::vector<bool> is_waiting(nodes_.size());
    std::vector<std::uint32_t> waiting;
    for (auto node = static_cast<std::uint32_t>(nodes_.size()); node-- > 0;) {
      is_waiting[node] = nodes_[node].has_score && states_[node].lead <= 0;
      if (is_waiting[node]) waiting.push_back(node);
    }
    const auto keeps_value = [&](std::uint32_t node, const GraphEdge& edge) {
      return backed_score(edge, values) == values[node].score;
    };
    const auto may_circle = [&](const GraphEdge& edge) {
      if (!leads_to_score(edge, nodes_) || !nodes_[edge.child].in_check) return false;
      return std::ranges::any_of(nodes_[edge.child].edges, [&](const GraphEdge& answer) {
        return leads_to_score(answer, nodes_) && keeps_value(edge.child, answer) && is_waiting[answer.child];
      });
    };
    for (std::size_t size = 0; std::exchange(size, waiting.size()) != waiting.size();) {
      for (const std::uint32_t node : waiting) {
        const std::vector<GraphEdge>& edges = nodes_[node].edges;
        const auto best = std::ranges::find_if(
            edges, [&](const GraphEdge& edge) { return keeps_value(node, edge) && !may_circle(edge); });
        is_waiting[node] = best == edges.end();
        if (!is_waiting[node]) values[node].best_edge = static_cast<int>(best - edges.begin());
      }
      std::erase_if(waiting, [&](std::uint32_t node) { return !is_waiting[node]; });
    }
  }

  std::span<const GraphNode> nodes_;
  int draw_score_;
  int largest_score_ = kWinningScore;
  int margin_ = kForfeit;
  std::vector<State> states_;
  // The edges that lead to a node lie from first_parent_[node] up to first_parent_[node + 1].
  std::vector<std::size_t> first_parent_;
  std::vector<Place> parents_;
  std::vector<Leaf> leaves_;
  // Nodes whose parents have yet to hear of it.
  std::vector<std::uint32_t> decided_;
  // Nodes with nothing but checks left, which have yet to be looked at.
  std::vector<std::uint32_t> checkers_;
};

}  // namespace

std::vector<BackedValue> minimax(std::span<const GraphNode> nodes, int draw_score) {
  return Retrograde(nodes, draw_score).solve();
}

}  // namespace tokin::book
