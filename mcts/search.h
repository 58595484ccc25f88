#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <limits>
#include <mutex>
#include <vector>

#include "engine/rules/declaration.h"
#include "mcts/graph.h"
#include "mcts/puct.h"
#include "mcts/root_move.h"
#include "mcts/root_policy.h"
#include "mcts/settings.h"
#include "mcts/value_correction.h"

namespace tokin::mcts {

// What one search may do.
struct Limits {
  // A child counts visits in 32 bits.
  static constexpr std::int64_t kMostVisits = 4'000'000'000;

  // Those of a reused tree do not count, nor does the evaluation of the root.
  std::int64_t playouts = kMostVisits;
  // Whether the search extension may add to the playouts.
  bool may_extend = false;
  // Empty for all. Illegal ones are ignored.
  std::vector<Move> only_moves;
  // Without it, nothing of an earlier search affects this one.
  bool may_reuse_tree = true;
  // Null for plain PUCT. It must live as long as the search runs.
  RootPolicy* root_policy = nullptr;
  // The depth of a mate search at the root, if that is more than at a leaf. A mate ends the search before it starts.
  int root_mate_plies = 0;
  // The nodes of a df-pn search at the root, with the same effect.
  int root_mate_nodes = 0;
  // How many of the best moves are wanted. Each of them is searched, and a proof of one does not end the search.
  int lines = 1;
  EnteringKingRule entering_king_rule = kRefereeEnteringKingRule;
  std::int64_t tree_bytes = std::numeric_limits<std::int64_t>::max();
};

// The most nodes of a df-pn search in the graph. It cannot be stopped, and this many delay a move by a few
// milliseconds.
constexpr int kMostTreeMateNodes = 20'000;

// The settings as playouts use them, for one side in one position.
struct Params {
  PolicyWeights weights{hundredths(Settings().softmax_temperature)};
  Puct root_puct;
  Puct puct;
  // By colour: what a draw that this side brings about is worth to it, per mille.
  std::array<int, 2> draw_values{};
  float value_sharpness = 0;
  float value_correction = 0;
  bool shares_nodes = false;
  int move_limit = kNoMoveLimit;
  int leaf_mate_plies = 0;
  int tree_mate_visits = 0;
  int tree_mate_nodes = 0;
  RootPolicy* root_policy = nullptr;
  int lines = 1;
  EnteringKingRule entering_king_rule = kRefereeEnteringKingRule;
  std::int64_t tree_bytes = 0;
};

// One graph and its budget of playouts; Workers do the playouts. It has no clock and no threads of its own. Apart from
// start(), any thread may call any function at any time.
class Search {
 public:
  // No Worker may have unapplied leaves. A position with no legal move is finished at once.
  void start(const Game& game, const Settings& settings, const Limits& limits);

  // Nothing is left to do: the playouts are spent, or the result of every line is proven.
  bool is_finished() const { return is_spent_ || is_solved_; }
  bool is_solved() const { return is_solved_; }
  bool was_extended() const { return was_extended_; }
  std::int64_t playouts() const { return playouts_; }
  bool has_playout_limit() const { return has_playout_limit_; }
  // Whether this search goes on from the last one, later in the same game, and may use what that one found.
  bool is_continuation() const { return is_continuation_; }
  // How many leaves may be with the network at once, at this size of the graph. Each is chosen without knowing the
  // others' values, which matters less in a larger graph; a back end with larger batches needs more of them to be busy.
  int width(int batch_size) const;

  // Best first. Empty until the root is evaluated or solved.
  std::vector<RootMove> root_moves() const;
  std::vector<Move> line_after(Move first) const;

  // Takes a mate that was found outside the graph. `line` may stop short of its `plies`.
  void add_mate(const std::vector<Move>& line, int plies);
  // The moves that the move limit still allows.
  int plies_left(const Position& position) const;
  // What a mate solver must keep to: the longest mate that still wins, and positions that could end in repetition.
  int plies_for_mate(const Position& position) const {
    return plies_left(position) - (settings_.limit_outranks_mate ? 1 : 0);
  }
  std::span<const std::uint64_t> repeated_keys() const { return repeated_keys_; }
  // The legal moves that the limits allow. Those that forfeit by perpetual check come last.
  const std::vector<Move>& allowed_moves() const { return allowed_moves_; }
  bool is_restricted() const { return is_restricted_; }

  Graph& graph() { return graph_; }
  const Graph& graph() const { return graph_; }

  // The rest is for Workers.
  const Params& params() const { return params_; }
  ValueCorrection& correction() { return correction_; }
  // Tells this search from the earlier ones.
  std::uint64_t start_count() const { return start_count_; }

  // Playouts wait for the priors of all the root's moves, which a reused node seldom has. So one Worker gets to
  // evaluate the root, new or reused. It then calls set_root() or returns its claim.
  bool is_root_ready() const { return is_root_ready_; }
  bool claim_root() { return !is_root_claimed_.exchange(true); }
  void set_root(Node* root, const MoveRanking& moves);
  void return_root() { is_root_claimed_ = false; }

  // Reserves up to `wanted` playouts of the budget, and returns how many. Each is then finished or returned.
  int claim_playouts(int wanted);
  void finish_playouts(int count);
  void return_playouts(int unused) { claimed_ -= unused; }

  // Called when one of the root's moves has been proven.
  void note_proof();

 private:
  // A reused root is prepared twice: at the start, so that it can answer at once, and when it has its priors.
  void prepare_root(Node& root, const std::function<void()>& add_children);
  Verdict forfeit_by(Move move) const;
  // In how many plies the side to move in `later` wins, if it has followed a win that this search proved. Else 0.
  int promised_plies(const Game& later) const;
  void find_root_mate(const Limits& limits, int promised_plies);

  Graph graph_;
  ValueCorrection correction_;
  // These change only in start().
  Settings settings_;
  Params params_;
  std::vector<std::uint64_t> repeated_keys_;
  std::vector<Move> allowed_moves_;
  bool is_restricted_ = false;
  bool is_continuation_ = false;
  bool has_playout_limit_ = false;
  bool may_extend_ = false;
  std::int64_t reused_visits_ = 0;
  std::uint64_t start_count_ = 0;

  std::atomic<bool> is_root_claimed_ = false;
  std::atomic<bool> is_root_ready_ = false;
  std::atomic<std::int64_t> budget_ = 0;
  std::atomic<std::int64_t> claimed_ = 0;
  std::atomic<std::int64_t> playouts_ = 0;
  std::atomic<bool> is_spent_ = true;
  std::atomic<bool> is_solved_ = false;
  std::atomic<bool> was_extended_ = false;

  mutable std::mutex mate_mutex_;
  std::vector<Move> mate_line_;
  int mate_plies_ = 0;
};

}  // namespace tokin::mcts
