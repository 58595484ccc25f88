#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/rules/position.h"

namespace tokin::mate {

// The longest mate that the solver looks for.
constexpr int kMaxMatePlies = 999;

// kNoMate: there is no mate by continuous checks within the problem's plies.
enum class Conclusion { kMate, kNoMate, kUnknown };

constexpr const char* name_of(Conclusion conclusion) {
  return conclusion == Conclusion::kMate ? "mate" : conclusion == Conclusion::kNoMate ? "nomate" : "timeout";
}

struct Solution {
  Conclusion conclusion;
  // To checkmate. After its first move, no defence lasts longer than the rest of it.
  std::vector<Move> line;
  std::uint64_t nodes;
  // Whether it was shown that there is no shorter mate.
  bool is_shortest = false;
};

struct Problem {
  // The side to move attacks. It may be in check or have no king.
  Position position;
  // Any number, such as what a move limit leaves.
  int max_plies;
  // A line that moves into a position whose key() is here does not count.
  std::span<const std::uint64_t> avoid;
};

class ProofSearch;

// A df-pn solver for one thread. What it learns from one problem speeds up the next.
class Solver {
 public:
  explicit Solver(std::size_t table_bytes);
  ~Solver();

  // Finds a mate, then shorter ones, calling `on_mate` with each, and returns the last. It ends when the line is
  // shown to be the shortest, when shortening has had its share of effort, or when `should_stop`, which is asked
  // every 64 nodes, says so. A shortest line may be improved after its call, keeping its first move and its length.
  Solution solve(const Problem& problem, const std::function<bool(std::uint64_t nodes)>& should_stop,
                 const std::function<void(const std::vector<Move>& line)>& on_mate = {});
  // The solved problem's shortest mate as composers count it. Empty if there is no mate, if this search has had its
  // share of effort, or if `should_stop` says so.
  std::optional<std::vector<Move>> composed_line(const Problem& problem, const Solution& solution,
                                                 const std::function<bool(std::uint64_t nodes)>& should_stop);
  // From now on it answers as a new Solver would. Costs nothing if it has solved nothing.
  void forget();

 private:
  std::unique_ptr<ProofSearch> search_;
  std::size_t table_bytes_;
  bool has_learned_ = false;
};

}  // namespace tokin::mate
