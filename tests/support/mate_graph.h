#pragma once

#include <queue>
#include <unordered_map>
#include <vector>

#include "engine/rules/movegen.h"

namespace tokin::test {

// An oracle without a depth limit: every position that continuous checks reach from a start with very few pieces,
// solved backwards from the checkmates.
class MateGraph {
 public:
  explicit MateGraph(const Position& start) : attacker_(start.mover()) {
    index_of(start);
    for (int index = 0; !unexpanded_.empty(); ++index, unexpanded_.pop()) expand(index, unexpanded_.front());
    solve();
  }

  // Some of the positions in which the attacker is to move.
  const std::vector<Position>& samples() const { return samples_; }
  // 0 for none.
  int mate_length(const Position& position) const { return nodes_[indices_.at(position.key())].plies; }

 private:
  static constexpr int kSampleStep = 16;

  struct Node {
    std::vector<int> parents;
    // How many more children must be mates before this is one.
    int missing = 0;
    int plies = 0;
  };

  int index_of(const Position& position) {
    const auto [entry, is_new] = indices_.try_emplace(position.key(), static_cast<int>(nodes_.size()));
    if (is_new) {
      nodes_.emplace_back();
      unexpanded_.push(position);
    }
    return entry->second;
  }

  void expand(int index, const Position& position) {
    const bool attacking = position.mover() == attacker_;
    if (attacking && index % kSampleStep == 0) samples_.push_back(position);
    const MoveList moves = legal_moves(position);
    nodes_[index].missing = attacking ? 1 : moves.size();
    for (const Move move : moves) {
      const Position next = position.after(move);
      if (attacking && !next.in_check()) continue;
      const int child = index_of(next);
      nodes_[child].parents.push_back(index);
    }
  }

  // In order of length, so that an attacker's first mated child is its shortest and a defender's last its longest.
  void solve() {
    std::queue<int> mates;
    for (int index = 0; index < std::ssize(nodes_); ++index) {
      if (nodes_[index].missing == 0) mates.push(index);
    }
    for (; !mates.empty(); mates.pop()) {
      const Node& mate = nodes_[mates.front()];
      for (const int parent : mate.parents) {
        if (--nodes_[parent].missing != 0) continue;
        nodes_[parent].plies = mate.plies + 1;
        mates.push(parent);
      }
    }
  }

  Color attacker_;
  std::vector<Node> nodes_;
  std::unordered_map<std::uint64_t, int> indices_;
  std::queue<Position> unexpanded_;
  std::vector<Position> samples_;
};

}  // namespace tokin::test
