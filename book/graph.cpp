#include "book/graph.h"

#include <cmath>
#include <numeric>

#include "engine/formats/score.h"
#include "engine/rules/declaration.h"
#include "engine/rules/movegen.h"

namespace tokin::book {
namespace {

// Programs choose among a book's moves by their counts, so the best move must have the highest.
std::uint64_t count_for_loss(std::int64_t loss, bool is_best) {
  constexpr double kBestCount = 10'000;
  constexpr double kLossThatHalves = 15;
  const double count = kBestCount * std::exp2(-static_cast<double>(loss) / kLossThatHalves);
  return static_cast<std::uint64_t>(is_best ? kBestCount : std::clamp(count, 1.0, kBestCount - 1));
}

// For the side that has just moved.
std::optional<int> score_if_game_is_over(const Position& position) {
  if (count_legal_moves(position) == 0) return kWinningScore;
  return can_declare_win(position) ? std::optional(-kWinningScore) : std::nullopt;
}

}  // namespace

Graph::Graph(Contents& contents, int draw_score) : contents_(contents), draw_score_(draw_score) {
  nodes_.resize(contents_.size());
  for (std::uint32_t index = 0; index < contents_.size(); ++index) make_node(index);
  find_roots();
}

void Graph::make_node(std::uint32_t index) {
  const Position position = contents_.position(index);
  std::vector<Entry>& entries = contents_[index].entries;
  GraphNode& node = nodes_[index];
  node = {{}, position.move_number(), position.mover(), position.in_check()};
  node.edges.reserve(entries.size());
  for (Entry& entry : entries) {
    const Position next = position.after(entry.move);
    const std::uint64_t key = next.key();
    const bool is_decided = entry.has_score && std::abs(entry.score) >= kWinningScore;
    if (const auto final_score = is_decided ? std::nullopt : score_if_game_is_over(next)) {
      entry = {.move = entry.move, .score = *final_score, .depth = kLeastSearchDepth};
    }
    const int score = entry.has_score ? std::clamp(entry.score, -kLargestGraphScore, kLargestGraphScore) : kNoScore;
    node.edges.push_back({key, contents_.find(key).value_or(GraphEdge::kOutOfBook), score});
    node.has_score = node.has_score || entry.has_score;
  }
}

// The ends of opening lines, and then as few other positions as lead to the whole book.
void Graph::find_roots() {
  std::vector<bool> has_parent(size());
  for (const GraphNode& node : nodes_) {
    for (const GraphEdge& edge : node.edges) {
      if (edge.child != GraphEdge::kOutOfBook) has_parent[edge.child] = true;
    }
  }
  std::vector<std::uint32_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  const std::optional<std::uint32_t> even = contents_.find(Position().key());
  std::ranges::stable_sort(order, {}, [&](std::uint32_t index) {
    return std::tuple(index != even, static_cast<bool>(has_parent[index]), nodes_[index].move_number);
  });
  std::vector<bool> is_reached(size());
  for (const std::uint32_t index : order) {
    const Contents::Item& item = contents_[index];
    if (!item.ends_line && (is_reached[index] || item.entries.empty())) continue;
    if (!nodes_[index].has_score && score_if_game_is_over(contents_.position(index))) continue;
    roots_.push_back({index, item.key, item.ends_line ? 0 : item.move_number - 1});
    is_reached[index] = true;
    for (std::vector<std::uint32_t> waiting = {index}; !waiting.empty();) {
      const GraphNode& node = nodes_[waiting.back()];
      waiting.pop_back();
      for (const GraphEdge& edge : node.edges) {
        if (edge.child == GraphEdge::kOutOfBook || is_reached[edge.child]) continue;
        is_reached[edge.child] = true;
        waiting.push_back(edge.child);
      }
    }
  }
}

void Graph::add(std::span<const SearchedPosition> positions) {
  std::unordered_map<std::uint64_t, std::uint32_t> added;
  for (const auto& [position, entries] : positions) {
    if (!entries.empty()) added[position.key()] = contents_.add(position, entries);
  }
  if (added.empty()) return;
  nodes_.resize(contents_.size());
  for (const auto& [key, index] : added) make_node(index);
  // Any move of the book may transpose to a new position.
  for (GraphNode& node : nodes_) {
    for (GraphEdge& edge : node.edges) {
      if (edge.child != GraphEdge::kOutOfBook) continue;
      if (const auto found = added.find(edge.key); found != added.end()) edge.child = found->second;
    }
  }
}

std::vector<SearchedPosition> Graph::pick(std::size_t count, std::span<const SearchedPosition> under_way,
                                          const LeafSettings& settings) {
  std::unordered_set<std::uint64_t> left_out;
  for (const SearchedPosition& searched : under_way) left_out.insert(searched.position.key());
  std::vector<SearchedPosition> picked;
  if (count == 0) return picked;
  const std::vector<BackedValue> values = minimax(nodes_, draw_score_);
  for (const GraphLeaf& leaf : cheapest_leaves({nodes_, values, roots_, left_out}, settings, count)) {
    Position position = contents_.position(leaf.node);
    if (leaf.edge != GraphLeaf::kNodeItself) position.play(contents_[leaf.node].entries[leaf.edge].move);
    picked.push_back({position, {}});
  }
  return picked;
}

// For each node, the plies of its best line in the book, plus the depth of the move that leaves the book.
std::vector<int> Graph::depths_of_best_lines(std::span<const BackedValue> values) const {
  constexpr int kUnknown = -1;
  constexpr int kLargestDepth = 1'000'000;
  std::vector<int> depths(size(), kUnknown);
  std::vector<std::uint32_t> line;
  for (std::uint32_t start = 0; start < size(); ++start) {
    std::uint32_t node = start;
    while (nodes_[node].has_score && depths[node] == kUnknown) {
      const int best = values[node].best_edge;
      if (leads_to_score(nodes_[node].edges[best], nodes_)) {
        // This is what a line that repeats will find here.
        depths[node] = kLeastSearchDepth;
        line.push_back(node);
        node = nodes_[node].edges[best].child;
      } else {
        depths[node] = std::clamp(contents_[node].entries[best].depth, 0, kLargestDepth);
      }
    }
    for (int depth = depths[node]; !line.empty(); line.pop_back()) depths[line.back()] = ++depth;
  }
  return depths;
}

void Graph::back_up() {
  const std::vector<BackedValue> values = minimax(nodes_, draw_score_);
  const std::vector<int> depths = depths_of_best_lines(values);
  for (std::uint32_t index = 0; index < size(); ++index) {
    if (!nodes_[index].has_score) continue;
    for (int number = 0; number < std::ssize(nodes_[index].edges); ++number) {
      const GraphEdge& edge = nodes_[index].edges[number];
      Entry& entry = contents_[index].entries[number];
      if (leads_to_score(edge, nodes_)) {
        entry = {.move = entry.move,
                 .reply = contents_[edge.child].entries[values[edge.child].best_edge].move,
                 .score = backed_score(edge, values),
                 .depth = depths[edge.child] + 1};
      }
      const std::int64_t loss = std::int64_t{values[index].score} - entry.score;
      entry.count = entry.has_score ? count_for_loss(loss, number == values[index].best_edge) : 1;
    }
  }
}

}  // namespace tokin::book
