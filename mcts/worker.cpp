#include "mcts/worker.h"

#include <bit>
#include <utility>

#include "engine/rules/movegen.h"
#include "io/prefetch.h"

namespace tokin::mcts {

Counts& Counts::operator+=(const Counts& other) {
  evaluations += other.evaluations;
  cache_hits += other.cache_hits;
  verdicts += other.verdicts;
  collisions += other.collisions;
  batch_slots += other.batch_slots;
  return *this;
}

void Worker::Backup::add(int count, const Moments& more) {
  playouts += count;
  moments += more;
}

// NOLINTNEXTLINE(bugprone-exception-escape): it allocates only in the rare case that it must release a node.
Worker::~Worker() {
  // Its edges may hold references to nodes.
  if (!edges_.empty()) abandon();
}

int Worker::gather(nn::Batch& batch, int visits) {
  if (search_.is_finished()) return 0;
  batch_ = &batch;
  const Game& game = search_.graph().game();
  if (!search_.is_root_ready()) {
    if (!search_.claim_root()) return 0;
    root_query_ = ask(game.position(), legal_moves(game.position()));
    return 1;
  }
  if (std::exchange(start_count_, search_.start_count()) != search_.start_count()) history_ = game.history();

  const int claimed = search_.claim_playouts(visits);
  if (claimed == 0) return 0;
  const int before = playouts_;
  const auto renewals_before = std::ssize(renewals_);
  descend(*search_.graph().root(), claimed);
  const int started = playouts_ - before;
  const auto renewals = static_cast<int>(std::ssize(renewals_) - renewals_before);
  // Collisions stay in flight until apply(). Their virtual loss steers the next descents elsewhere.
  counts_.collisions += claimed - started - renewals;
  if (started < claimed) search_.return_playouts(claimed - started);
  return started + renewals;
}

int Worker::fill(nn::Batch& batch, int leaves, bool refills_cache_hits) {
  // Descents that end in collisions or verdicts add no leaf, and may go on doing so until this batch has returned.
  constexpr int kMostDescents = 12;
  const int most_playouts = 2 * leaves - 1;
  const auto taken = [&] {
    return refills_cache_hits ? batch.load() : static_cast<int>(leaves_.size() + renewals_.size());
  };
  const int full = taken() + leaves;
  int playouts = 0;
  for (int descent = 0; descent < kMostDescents && taken() < full && playouts < most_playouts; ++descent) {
    playouts += gather(batch, full - taken());
  }
  return playouts;
}

// Goes down one level of the graph at a time, so that the memory of that level's nodes can be prefetched together.
void Worker::descend(Node& root, int visits) {
  next_level_.clear();
  enter({search_.graph().game().position(), kNoEdge, &root}, visits);
  while (!next_level_.empty()) {
    std::swap(level_, next_level_);
    next_level_.clear();
    for (const Arrival& arrival : level_) {
      if (arrival.node != nullptr && level_.size() > 1) arrival.node->prefetch_children();
    }
    for (const Arrival& arrival : level_) {
      if (arrival.node != nullptr) {
        reach_node(arrival);
      } else {
        reach_leaf(arrival);
      }
    }
  }
}

void Worker::enter(const Arrival& arrival, int visits) {
  Node& node = *arrival.node;
  children_.clear();
  const int first_edge = static_cast<int>(edges_.size());
  bool renews = false;
  // Each claim on the node is recorded before it is made, so that abandon() can undo it after any exception.
  {
    const std::scoped_lock lock(node);
    plan_mate_search(arrival);
    growth_.bytes -= node.bytes();
    share_out(node, visits, arrival.edge == kNoEdge);
    growth_.bytes += node.bytes();
    // The visits for a move beyond the shortlist end here. One of them renews it, and the others are collisions.
    if (shares_.back().child == std::ssize(node.children())) {
      shares_.pop_back();
      renews = !node.shortlist().is_renewing();
    }
    if (renews) {
      renewals_.push_back({arrival.position, &node, {}});
      node.shortlist().begin_renewal();
    }
    for (const Share& share : shares_) {
      Child& child = node.children()[share.child];
      children_.push_back(child);
      edges_.push_back({&node, share.child, arrival.edge, share.visits, arrival.position.mover(), child.move,
                        search_.plies_left(arrival.position)});
      child.in_flight += share.visits;
    }
  }
  if (renews) renewals_.back().query = ask(arrival.position, legal_moves(arrival.position));
  for (std::size_t index = 0; index < shares_.size(); ++index) {
    const Child& child = children_[index];
    const int number = first_edge + static_cast<int>(index);
    Edge& edge = edges_[number];
    const bool collides = child.node == nullptr && child.verdict.is_open() && child.in_flight > 0;
    if (child.verdict.is_proven()) {
      end_playouts(number, edge.visits, child.verdict);
    } else if (!collides) {
      prefetch(child.node);
      Arrival& next = next_level_.emplace_back(arrival);
      next.position.play(child.move);
      next.edge = number;
      next.node = child.node;
      next.assumed = child.verdict;
      next.was_pruned = child.verdict.is_open() && child.visits > 0;
      edge.reached = History::Entry::of(next.position);
      if (child.node != nullptr) continue;
      batch_->expect(next.position);
      if (search_.params().shares_nodes) search_.graph().expect(next.position);
    }
  }
}

// A node gets another df-pn search, eight times as large, each time its visits have grown eightfold.
void Worker::plan_mate_search(const Arrival& arrival) {
  constexpr int kMostRounds = 4;
  constexpr int kOverdueFactor = 16;
  const Params& params = search_.params();
  const int round = arrival.node->mate_searches();
  const int growth = 1 << 3 * round;
  const std::int64_t due = std::int64_t{params.tree_mate_visits} * growth;
  const std::int64_t visits = arrival.node->visits();
  if (arrival.edge == kNoEdge || visits < due) return;
  const int nodes = params.tree_mate_nodes * growth;
  if (nodes == 0 || nodes > kMostTreeMateNodes || round == kMostRounds) return;
  mate_searches_.push_back({arrival, round, nodes, visits >= kOverdueFactor * due});
}

void Worker::share_out(Node& node, int visits, bool is_root) {
  const Params& params = search_.params();
  shares_.clear();
  if (is_root && params.root_policy != nullptr) {
    if (const auto child = params.root_policy->next_child(node)) return shares_.push_back({*child, visits});
  }
  if (is_root && params.lines > 1) share_among_lines(node, params.lines, visits, params.root_puct, shares_);
  if (!shares_.empty()) return;
  share_visits(node, visits, is_root ? params.root_puct : params.puct, params.weights, shares_);
}

void Worker::reach_node(const Arrival& arrival) {
  const int visits = edges_[arrival.edge].visits;
  if (const Verdict verdict = arrival.node->verdict(); verdict.is_proven()) {
    end_playouts(arrival.edge, visits, verdict.one_ply_earlier());
  } else {
    enter(arrival, visits);
  }
}

void Worker::reach_leaf(const Arrival& arrival) {
  const Position& position = arrival.position;
  const MoveList moves = legal_moves(position);
  Edge& edge = edges_[arrival.edge];
  if (const Verdict verdict = judge_leaf(arrival, !moves.empty()); !verdict.is_open()) {
    edge.backup.verdict = verdict;
    // A new or changed verdict counts once, and the other visits are collisions.
    return end_playouts(arrival.edge, verdict == arrival.assumed ? edge.visits : 1, verdict);
  }
  if (search_.params().shares_nodes) edge.backup.node = search_.graph().find(position, moves.size());
  // The visits go on through a transposition, so that they too bring something new.
  if (edge.backup.node != nullptr) return reach_node({position, arrival.edge, edge.backup.node});
  ++playouts_;
  const int load = batch_->load();
  leaves_.push_back({position, arrival.edge, ask(position, moves)});
  ++(batch_->load() > load ? counts_.evaluations : counts_.cache_hits);
}

void Worker::end_playouts(int edge, int count, Verdict verdict) {
  edges_[edge].backup.add(count, Moments::of(verdict.value(), count));
  playouts_ += count;
  counts_.verdicts += count;
}

Worker::Query Worker::ask(const Position& position, const MoveList& moves) {
  const Query query{batch_->add(position, moves), moves_.size()};
  moves_.insert(moves_.end(), moves.begin(), moves.end());
  return query;
}

Repetition Worker::repetition_after(int edge) {
  line_.clear();
  for (; edge != kNoEdge; edge = edges_[edge].parent) line_.push_back(edges_[edge].reached);
  for (auto entry = line_.rbegin(); entry != line_.rend(); ++entry) history_.push(*entry);
  const Repetition repetition = history_.repetition();
  history_.pop(line_.size());
  return repetition;
}

// What a draw by the edge's move is worth to its side, per mille. A draw takes the Draw_Value of the side whose move
// brings it about. If that move answers a repetition at the root, the root's move did.
int Worker::draw_value_at(int edge) {
  const std::array<int, 2>& values = search_.params().draw_values;
  const int parent = edges_[edge].parent;
  const bool answers_root = parent != kNoEdge && edges_[parent].parent == kNoEdge;
  if (answers_root && repetition_after(parent).occurrences > 1) return 1000 - values[edges_[parent].mover];
  return values[edges_[edge].mover];
}

// The verdict on the move that has led here. Other paths will see it too, so whatever depends on the path is only
// assumed, unless the move is the root's.
Verdict Worker::judge_leaf(const Arrival& arrival, bool has_legal_move) {
  const auto& [position, edge, node, assumed, was_pruned] = arrival;
  const Repetition repetition = repetition_after(edge);
  // Past a limit that outranks mate, it no longer matters whether the side to move could move.
  const bool is_mated = !has_legal_move && search_.plies_for_mate(position) >= 0;
  if (const auto outcome = judge(position, repetition, !is_mated, search_.params().move_limit)) {
    const bool is_proof = repetition.occurrences < Repetition::kEndsGame || edges_[edge].parent == kNoEdge;
    if (outcome->result == Result::kDraw) {
      return is_proof ? Verdict::proven_draw(draw_value_at(edge)) : Verdict::assumed_draw(draw_value_at(edge));
    }
    const bool wins = outcome->result == win_for(edges_[edge].mover);
    if (!is_proof) return Verdict::assumed(wins ? Verdict::kWin : Verdict::kLoss);
    return wins ? Verdict::proven(Verdict::kWin, 1) : Verdict::proven(Verdict::kLoss, 2);
  }
  const EnteringKingRule rule = search_.params().entering_king_rule;
  if (can_declare_win(position, rule) || winning_try(position, rule)) return Verdict::proven(Verdict::kLoss, 2);
  // Where two paths disagree, the move is searched. That is right for both, as the game does go on.
  if (was_pruned) return {};
  const Verdict verdict = assume(edge, repetition);
  return assumed.is_open() || assumed == verdict ? verdict : Verdict();
}

Verdict Worker::assume(int edge, const Repetition& repetition) {
  if (repetition.opponent_kept_checking || repetition.mover_gained_pieces) return Verdict::assumed(Verdict::kLoss);
  // A repeated position is taken for a draw, although the side to move may have something better, even a mate. That is
  // too rough right after a move at the root, which may be played, and for a side that would lose by checking again.
  if (repetition.occurrences == 1 || edges_[edge].parent == kNoEdge || repetition.mover_kept_checking) return {};
  return Verdict::assumed_draw(draw_value_at(edge));
}

void Worker::find_mates(mate::Prover& prover, bool may_put_off) {
  for (const Leaf& leaf : leaves_) {
    const int plies = std::min(search_.params().leaf_mate_plies, search_.plies_for_mate(leaf.position));
    if (const auto mate = mate::find_short_mate(leaf.position, plies, search_.repeated_keys())) {
      edges_[leaf.edge].backup.verdict = Verdict::proven(Verdict::kLoss, mate->plies + 1);
    }
  }
  bool is_in_a_hurry = false;
  for (const auto& [arrival, round, nodes, is_overdue] : mate_searches_) {
    is_in_a_hurry = is_in_a_hurry || (may_put_off && batch_->is_ready());
    if ((is_in_a_hurry && !is_overdue) || !arrival.node->claim_mate_search(round)) continue;
    const Position& position = arrival.position;
    if (const auto mate = prover.prove({position, search_.plies_for_mate(position), search_.repeated_keys()}, nodes)) {
      const std::scoped_lock lock(*arrival.node);
      arrival.node->prove(Verdict::proven(Verdict::kWin, mate->plies));
    }
  }
}

void Worker::apply(const nn::Batch& batch) {
  Graph& graph = search_.graph();
  const Params& params = search_.params();
  const auto moves_of = [&](const Position& position, const Query& query) {
    const std::span<const float> logits = batch.result(query.result).logits;
    MoveRanking moves({moves_.data() + query.first_move, logits.size()}, logits);
    moves.demote_declined_promotions(position);
    return moves;
  };
  const auto new_node = [&](const Position& position, const Query& query, std::uint64_t key) {
    return new Node(batch.result(query.result).value, moves_of(position, query), params.weights, key);
  };
  if (const std::optional<Query> query = std::exchange(root_query_, std::nullopt)) {
    const Position& position = graph.game().position();
    Node* const root =
        graph.root() != nullptr ? graph.root() : graph.add(new_node(position, *query, Node::kNoKey), growth_);
    search_.set_root(root, moves_of(position, *query));
  }
  for (const auto& [position, node, query] : std::exchange(renewals_, {})) {
    const std::scoped_lock lock(*node);
    node->renew_shortlist(moves_of(position, query));
  }
  for (const Leaf& leaf : leaves_) {
    Backup& backup = edges_[leaf.edge].backup;
    if (backup.verdict.is_open()) {
      Node* const node =
          new_node(leaf.position, leaf.query, params.shares_nodes ? graph.key_of(leaf.position) : Node::kNoKey);
      if (params.value_correction > 0) {
        node->correct_value(params.value_correction * search_.correction().shift(context_after(leaf.edge, *node)));
      }
      backup.node = graph.add(node, growth_);
    }
    backup.add(1, Moments::of(backup.node != nullptr ? 1 - backup.node->network_value() : backup.verdict.value(), 1));
  }
  const Graph::Growth growth = std::exchange(growth_, {});
  graph.count(growth);
  back_up();
  if (playouts_ > 0) search_.finish_playouts(std::exchange(playouts_, 0));
  graph.make_room(growth.nodes, params.tree_bytes - search_.correction().bytes());
}

MoveContext Worker::context_after(int edge, const Node& node) const {
  const Edge& last = edges_[edge];
  const auto& played = search_.graph().game().moves();
  const Move before_root = played.empty() ? Move{} : played.back();
  const Move before_last = last.parent == kNoEdge ? before_root : edges_[last.parent].move;
  return {opponent(last.mover), before_last, last.move, node.likely_move(0), node.likely_move(1)};
}

void Worker::learn_correction(int edge, const Node& node) {
  if (edge == kNoEdge || search_.params().value_correction == 0) return;
  const float value = node.verdict().is_proven() ? node.verdict().value() : node.value();
  search_.correction().learn(context_after(edge, node), node.uncorrected_value(), value, node.visits());
}

void Worker::abandon() {
  if (std::exchange(root_query_, std::nullopt)) search_.return_root();
  for (const Renewal& renewal : std::exchange(renewals_, {})) {
    const std::scoped_lock lock(*renewal.node);
    renewal.node->shortlist().cancel_renewal();
  }
  for (Edge& edge : edges_) edge.backup = {.node = edge.backup.node};
  search_.graph().count(std::exchange(growth_, {}));
  back_up();
  search_.return_playouts(std::exchange(playouts_, 0));
  // An exception may have left moves of the graph in history_. This makes gather() copy it anew.
  start_count_ = 0;
}

void Worker::back_up() {
  while (!edges_.empty()) back_up_last_node();
  leaves_.clear();
  moves_.clear();
  mate_searches_.clear();
}

// Backs up the edges at the end of edges_ that leave one node, under one hold of its lock.
void Worker::back_up_last_node() {
  Node& node = *edges_.back().node;
  const int parent = edges_.back().parent;
  const int plies_left = edges_.back().plies_left;
  const float sharpness = search_.params().value_sharpness;
  Backup total;
  bool has_new_proof = false;
  {
    const std::scoped_lock lock(node);
    for (; !edges_.empty() && edges_.back().parent == parent; edges_.pop_back()) {
      const Edge& edge = edges_.back();
      Child& child = node.children()[edge.child];
      const bool was_proven = child.verdict.is_proven();
      back_up_edge(edge, child);
      node.weigh(child, sharpness);
      has_new_proof = has_new_proof || child.verdict.is_proven() != was_proven;
      total.add(edge.backup.playouts, edge.backup.moments);
    }
    const std::uint32_t earlier_visits = node.visits();
    if (node.revalue(total.playouts, total.moments, sharpness)) has_new_proof = true;
    const Verdict verdict = has_new_proof ? node.verdict_of_children() : Verdict();
    // On a longer way to the move limit a position could recur, and on some path lose by perpetual check. The move
    // into this node makes four plies.
    constexpr int kLongestDrawProof = 3;
    if (verdict.is_proven() && (verdict.kind() != Verdict::kDraw || plies_left <= kLongestDrawProof))
      node.prove(verdict);
    if (std::bit_width(node.visits()) > std::bit_width(earlier_visits)) learn_correction(parent, node);
  }
  if (parent != kNoEdge) {
    edges_[parent].backup.add(total.playouts, total.moments.for_opponent());
  } else if (has_new_proof) {
    search_.note_proof();
  }
}

void Worker::back_up_edge(const Edge& edge, Child& child) {
  const Backup& backup = edge.backup;
  int playouts = backup.playouts;
  child.in_flight -= edge.visits;
  if (backup.node != nullptr && child.node != nullptr) {
    // Several descents have found the same assumption wrong, and the first has brought the node.
    search_.graph().release(backup.node);
    playouts = 0;
  } else if (backup.node != nullptr) {
    child.node = backup.node;
    // The playouts that ended at a wrong assumption say nothing of the move.
    if (child.verdict.is_assumed()) child.visits = 0;
  }
  // Two threads may prove the same move, and the first proof is as good as the second.
  if (!backup.verdict.is_open() && !child.verdict.is_proven()) child.verdict = backup.verdict;
  if (child.visits == 0) child.estimate = child.value(0);
  child.visits = saturated_sum(child.visits, playouts);
  if (child.node != nullptr) child.read_node(playouts);
}

}  // namespace tokin::mcts
