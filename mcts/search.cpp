#include "mcts/search.h"

#include <cmath>
#include <limits>

#include "engine/mate/prover.h"
#include "engine/rules/movegen.h"
#include "mcts/forfeit.h"

namespace tokin::mcts {
namespace {

bool proves_every_line(const Node& root, int lines) {
  const auto wins = [](const Child& child) { return child.verdict.proves(Verdict::kWin); };
  return std::ranges::count_if(root.children(), wins) >= lines ||
         std::ranges::all_of(root.children(), &Verdict::is_proven, &Child::verdict);
}

void set_puct(Params& params, const Settings& settings) {
  Puct& puct = params.puct;
  puct.c_init = hundredths(settings.c_init);
  puct.c_base = static_cast<float>(settings.c_base);
  puct.fpu_reduction = hundredths(settings.c_fpu_reduction);
  puct.virtual_loss = hundredths(settings.virtual_loss);
  puct.mean_weight = hundredths(settings.mean_weight);
  puct.variance_power = settings.variance_scaling ? hundredths(settings.c_variance_power) : 0;
  const float exponent = hundredths(settings.c_visit_power);
  if (puct.visit_powers.exponent() != exponent) puct.visit_powers = VisitPowers(exponent);

  params.root_puct = puct;
  params.root_puct.c_init = hundredths(settings.c_init_root);
  params.root_puct.c_base = static_cast<float>(settings.c_base_root);
  params.root_puct.fpu_reduction = hundredths(settings.c_fpu_reduction_root);
}

}  // namespace

void Search::start(const Game& game, const Settings& settings, const Limits& limits) {
  const Position& position = game.position();
  const MoveList legal = legal_moves(position);
  allowed_moves_.assign(legal.begin(), legal.end());
  const auto is_left_out = [&](Move move) { return std::ranges::count(limits.only_moves, move) == 0; };
  const bool restricts = !std::ranges::all_of(legal, is_left_out) && std::erase_if(allowed_moves_, is_left_out) > 0;
  // If the game has gone on past Draw_Ply, its referee does not have that limit.
  const int move_limit = position.move_number() > settings.draw_ply ? kNoMoveLimit : settings.draw_ply;

  const bool tree_fits = settings == settings_ && move_limit == params_.move_limit &&
                         limits.entering_king_rule == params_.entering_king_rule;
  // A ponder miss differs in its last move.
  const bool is_same_game = limits.may_reuse_tree && tree_fits && graph_.leads_to(game, /*taken_back=*/1);
  is_continuation_ = is_same_game && !restricts && !is_restricted_ && graph_.leads_to(game);
  const int promised = is_continuation_ ? promised_plies(game) : 0;
  graph_.move_root(game, is_continuation_);
  // Garbage from under a higher cap could outlast the new graph's growth to this one, and delay its pruning.
  if (limits.tree_bytes < params_.tree_bytes) graph_.free_all_garbage();

  if (settings.softmax_temperature != settings_.softmax_temperature) {
    params_.weights = PolicyWeights(hundredths(settings.softmax_temperature));
  }
  settings_ = settings;
  set_puct(params_, settings);
  params_.draw_values = {settings.draw_value_black, settings.draw_value_white};
  params_.value_sharpness = hundredths(settings.value_sharpness);
  params_.value_correction = hundredths(settings.value_correction);
  params_.shares_nodes = settings.graph_search;
  params_.move_limit = move_limit;
  params_.leaf_mate_plies = settings.leaf_mate_plies;
  params_.tree_mate_visits = settings.tree_mate_visits;
  params_.tree_mate_nodes = settings.tree_mate_nodes;
  params_.root_policy = limits.root_policy;
  params_.lines = std::max(1, std::min(limits.lines, static_cast<int>(allowed_moves_.size())));
  params_.entering_king_rule = limits.entering_king_rule;
  params_.tree_bytes = limits.tree_bytes;
  repeated_keys_ = game.keys_seen(2);
  std::stable_partition(allowed_moves_.begin(), allowed_moves_.end(),
                        [this](Move move) { return forfeit_by(move).is_open(); });
  is_restricted_ = restricts;
  has_playout_limit_ = limits.playouts < Limits::kMostVisits;
  may_extend_ = limits.may_extend;
  ++start_count_;
  if (params_.shares_nodes) graph_.expect_nodes(limits.playouts);
  correction_.prepare(settings.value_correction > 0 ? limits.playouts : 0, limits.tree_bytes, is_same_game);

  Node* const root = graph_.root();
  reused_visits_ = 0;
  if (root != nullptr) {
    prepare_root(*root, [&] { root->try_all_moves(legal, params_.weights); });
    for (const Child& child : root->children()) reused_visits_ += child.visits;
    // A shared node can have had more visits than the root above it.
    reused_visits_ = std::min(reused_visits_, Limits::kMostVisits);
  }
  is_root_claimed_ = is_root_ready_ = root != nullptr && !root->has_untried_move();
  budget_ = std::clamp<std::int64_t>(limits.playouts, 0, Limits::kMostVisits - reused_visits_);
  claimed_ = 0;
  playouts_ = 0;
  is_spent_ = legal.empty() || (is_root_ready_ && budget_ == 0);
  is_solved_ = root != nullptr && proves_every_line(*root, params_.lines);
  was_extended_ = false;
  mate_line_.clear();
  if (!restricts) find_root_mate(limits, promised);
}

Verdict Search::forfeit_by(Move move) const {
  return repeated_keys_.empty() ? Verdict() : forfeit_by_perpetual_check(graph_.game(), move, params_.move_limit);
}

int Search::promised_plies(const Game& later) const {
  const std::vector<RootMove> moves = root_moves();
  const auto played = static_cast<int>(later.moves().size() - graph_.game().moves().size());
  if (moves.empty() || !moves[0].verdict.proves(played % 2 == 0 ? Verdict::kWin : Verdict::kLoss)) return 0;
  return moves[0].verdict.plies() - played;
}

// The graph does not store the moves of a mate that a mate search found, so when the game reaches one it must be found
// again. This therefore searches at least as deep as at a leaf, and for a promised win, with more nodes than in the
// graph.
void Search::find_root_mate(const Limits& limits, int promised_plies) {
  const Position& position = graph_.game().position();
  const auto at_most = [&](int plies) { return std::min(plies, plies_for_mate(position)); };
  const auto prove = [&](int plies, int nodes) {
    return mate::Prover().prove({position, at_most(plies), repeated_keys_}, nodes);
  };
  const int short_plies = std::max(settings_.leaf_mate_plies, limits.root_mate_plies);
  std::optional<mate::Mate> mate = mate::find_short_mate(position, at_most(short_plies), repeated_keys_);
  if (!mate && promised_plies > 0 && settings_.tree_mate_nodes > 0)
    mate = prove(promised_plies, 2 * kMostTreeMateNodes);
  if (!mate && limits.root_mate_nodes > 0) mate = prove(mate::kMaxMatePlies, limits.root_mate_nodes);
  if (mate) add_mate({mate->move}, mate->plies);
}

void Search::prepare_root(Node& root, const std::function<void()>& add_children) {
  const std::scoped_lock lock(root);
  const std::int64_t bytes_before = root.bytes();
  add_children();
  for (Child& child : root.children()) {
    // This was assumed while the node was deeper in the graph, and perhaps of a path that the game has not taken.
    if (child.verdict.is_assumed()) child = {.prior = child.prior, .move = child.move};
    // A search of few playouts, or none, could choose such a move without ever having visited it.
    if (const Verdict forfeit = forfeit_by(child.move); !forfeit.is_open()) child.verdict = forfeit;
  }
  if (is_restricted_) {
    const auto is_left_out = [&](const Child& child) { return std::ranges::count(allowed_moves_, child.move) == 0; };
    Children& children = root.children();
    children.erase(std::remove_if(children.begin(), children.end(), is_left_out), children.end());
  }
  if (params_.root_policy != nullptr && !root.has_untried_move()) params_.root_policy->prepare(root);
  graph_.count({.bytes = root.bytes() - bytes_before});
}

void Search::set_root(Node* root, const MoveRanking& moves) {
  prepare_root(*root, [&] { root->rank_all_moves(moves, params_.weights); });
  const bool is_proven = proves_every_line(*root, params_.lines);
  graph_.set_root(root);
  is_root_ready_ = true;
  if (is_proven) is_solved_ = true;
  if (budget_ == 0) is_spent_ = true;
}

int Search::width(int batch_size) const {
  constexpr int kNarrowest = 4;
  constexpr double kLargestShareOfTree = 0.2;
  const auto visits = static_cast<double>(reused_visits_ + playouts_);
  const double growth = hundredths(settings_.batch_growth) * std::sqrt(visits * batch_size);
  return kNarrowest + static_cast<int>(std::min(growth, kLargestShareOfTree * visits));
}

int Search::claim_playouts(int wanted) {
  std::int64_t claimed = claimed_;
  std::int64_t granted = 0;
  do {
    granted = std::min<std::int64_t>(wanted, budget_ - claimed);
  } while (granted > 0 && !claimed_.compare_exchange_weak(claimed, claimed + granted));
  return static_cast<int>(granted);
}

void Search::finish_playouts(int count) {
  // The budget is read before the playouts are counted, as after that the thread that completes it may extend it.
  const std::int64_t budget = budget_;
  if (playouts_.fetch_add(count) + count < budget) return;
  const std::int64_t extended =
      std::min(budget * settings_.extension_factor / 100, Limits::kMostVisits - reused_visits_);
  if (may_extend_ && !was_extended_ && extended > budget && is_close_race(root_moves(), settings_)) {
    was_extended_ = true;
    budget_ = extended;
  } else {
    is_spent_ = true;
  }
}

void Search::note_proof() {
  Node& root = *graph_.root();
  const std::scoped_lock lock(root);
  if (proves_every_line(root, params_.lines)) is_solved_ = true;
}

std::vector<RootMove> Search::root_moves() const {
  std::vector<Child> children;
  Node* const root = graph_.root();
  if (root != nullptr) {
    const std::scoped_lock lock(*root);
    children.assign(root->children().begin(), root->children().end());
  }
  if (const std::scoped_lock lock(mate_mutex_); !mate_line_.empty()) {
    auto child = std::ranges::find(children, mate_line_[0], &Child::move);
    if (child == children.end()) child = children.insert(child, {.prior = 1, .move = mate_line_[0]});
    if (!child->verdict.proves(Verdict::kWin) || child->verdict.plies() > mate_plies_) {
      child->verdict = Verdict::proven(Verdict::kWin, mate_plies_);
    }
  }
  std::ranges::stable_sort(children, ranks_before);
  std::vector<RootMove> ranked;
  ranked.reserve(children.size());
  for (const Child& child : children) {
    const float value = child.value(root != nullptr ? root->network_value() : 0);
    ranked.push_back({child.move, child.visits, value, child.verdict});
  }
  put_choice_first(ranked, settings_);
  return ranked;
}

std::vector<Move> Search::line_after(Move first) const {
  if (const std::scoped_lock lock(mate_mutex_); !mate_line_.empty() && mate_line_[0] == first) return mate_line_;
  return graph_.line_after(first);
}

void Search::add_mate(const std::vector<Move>& line, int plies) {
  const std::scoped_lock lock(mate_mutex_);
  if (!mate_line_.empty() && plies > mate_plies_) return;
  mate_line_ = line;
  mate_plies_ = plies;
  if (params_.lines == 1) is_solved_ = true;
}

int Search::plies_left(const Position& position) const {
  return params_.move_limit == kNoMoveLimit ? std::numeric_limits<int>::max()
                                            : params_.move_limit - position.move_number() + 1;
}

}  // namespace tokin::mcts
