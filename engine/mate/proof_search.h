#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "engine/mate/table.h"
#include "engine/rules/position.h"

namespace tokin::mate {

// Depth-first proof-number search for a mate within a number of plies. docs/mates.md says why it is exact.
class ProofSearch {
 public:
  using StopTest = std::function<bool(std::uint64_t nodes)>;

  struct Result {
    // Not settled if the search was stopped or ran out of nodes.
    ProofState state;
    // The first check of a mate.
    Move move;
  };

  struct Rules {
    Color attacker;
    // A line that moves into a position whose key() is here does not count.
    std::span<const std::uint64_t> avoid;
    // An interposition and its capture take no plies. No mate is shorter than that, however composers count.
    bool are_blocks_free = false;
  };

  ProofSearch(std::size_t table_bytes, int max_plies);

  void renew_table(std::size_t bytes) { table_.renew(bytes); }
  void age_table() { table_.age(); }
  // Begins a problem with the position's set of pieces. The keys to avoid and the test must last until the next one.
  void start(const Position& position, const Rules& rules, const StopTest& should_stop);
  void limit_nodes(std::uint64_t limit) { node_limit_ = limit; }
  std::uint64_t nodes() const { return nodes_; }
  bool is_stopped() const { return is_stopped_; }

  // `plies` is at most `max_plies`, and odd just if the attacker is to move.
  Result search(const Position& position, int plies);
  // The shortest mate within `plies` that the table holds or that takes no search to see, with either side to move.
  std::optional<int> known_mate(const Position& position, int plies);
  bool is_known_refuted(const Position& position, int plies) const;
  void remember_mate(const Position& position, int plies);

 private:
  struct Child {
    Move move;
    // Not looked at until the child before it, a very similar move, has failed.
    bool is_waiting;
    ProofState state;
  };
  // Kept off the call stack, which may be small.
  struct Frame {
    Position position;
    NodeKey key;
    std::uint64_t path;
    std::vector<Child> children;
  };
  // Proof numbers from the mover's side: the work left to win here, and to lose.
  struct Costs {
    std::uint32_t win;
    std::uint32_t loss;
  };
  struct Selection {
    Costs costs;
    Child* best;
    std::uint32_t second_best_win;
  };

  bool is_attacking(const Position& position) const { return position.mover() == rules_.attacker; }
  int plies_of(const Frame& frame, Move move) const;
  int plies_after(const Frame& frame, Move move) const { return frame.key.plies_left - plies_of(frame, move); }
  Costs costs_of(const ProofState& state, const Position& position) const;
  NodeKey key_of(const Position& position, int plies_left) const;
  void count_node();

  ProofState glance(const Position& position, int plies_left) const;
  ProofState glance_at_evasions(const Position& checked, int plies_left) const;
  std::optional<ProofState> find_repetition(const NodeKey& key, int ply) const;
  ProofState evaluate(const Position& position, int ply, int plies_left);
  // These two hold positions and move lists, which must stay out of the recursion's stack frames.
  [[gnu::noinline]] void expand(int ply);
  [[gnu::noinline]] Selection select_child(int ply);
  void enter(int ply, Move move);
  ProofState visit(int ply, Costs limits);
  ProofState state_through(const Frame& frame, const Child& child) const;
  ProofState state_of_win(const Frame& frame, const Child& child) const;
  ProofState state_of_loss(const Frame& frame) const;
  ProofState conclude(int ply, const Selection& selection, std::uint64_t work);

  Table table_;
  std::vector<Frame> frames_;
  std::vector<Position> child_positions_;
  Rules rules_{};
  std::uint64_t salt_ = 0;
  const StopTest* should_stop_ = nullptr;
  std::uint64_t nodes_ = 0;
  std::uint64_t node_limit_ = 0;
  bool is_stopped_ = false;
};

}  // namespace tokin::mate
