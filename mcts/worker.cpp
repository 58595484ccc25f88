#include "mcts/worker.h"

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

void Worker::Backup::set_value(float value, int count) {
  playouts = count;
  value_sum = count * static_cast<double>(value);
  moments = Moments::of(value, count);
}

void Worker::Backup::add(int count, double sum, const Moments& more) {
  playouts += count;
  value_sum += sum;
  moments += more;
}

int Worker::gather(nn::Batch& batch, int visits) {
  if (search_.is_finished()) return 0;
  batch_ = &batch;
  const Game& game = search_.tree().game();
  Node* const root = search_.tree().root();
  if (root == nullptr) {
    if (!search_.claim_root()) return 0;
    root_result_ = batch.add(game.position(), legal_moves(game.position()));
    return 1;
  }
  if (std::exchange(start_count_, search_.start_count()) != search_.start_count()) history_ = game.history();

  const int claimed = search_.claim_playouts(visits);
  if (claimed == 0) return 0;
  const int before = playouts_;
  descend(*root, claimed);
  const int started = playouts_ - before;
  // Collisions stay in flight until apply(). Their virtual loss steers the next descents elsewhere.
  counts_.collisions += claimed - started;
  if (started < claimed) search_.return_playouts(claimed - started);
  return started;
}

int Worker::fill(nn::Batch& batch, int leaves, bool refills_cache_hits) {
  // Descents that end in collisions or verdicts add no leaf, and may go on doing so until this batch has returned.
  constexpr int kMostDescents = 12;
  const int most_playouts = 2 * leaves - 1;
  const auto taken = [&] { return refills_cache_hits ? batch.load() : static_cast<int>(leaves_.size()); };
  const int full = taken() + leaves;
  int playouts = 0;
  for (int descent = 0; descent < kMostDescents && taken() < full && playouts < most_playouts; ++descent) {
    playouts += gather(batch, full - taken());
  }
  return playouts;
}

// Goes down one level of the tree at a time, so that the memory of that level's nodes can be prefetched together.
void Worker::descend(Node& root, int visits) {
  next_level_.clear();
  enter({search_.tree().game().position(), kNoEdge, &root}, visits);
  while (!next_level_.empty()) {
    std::swap(level_, next_level_);
    next_level_.clear();
    for (const Arrival& arrival : level_) {
      if (arrival.node != nullptr && level_.size() > 1) arrival.node->prefetch_children();
    }
    for (const Arrival& arrival : level_) {
      if (arrival.node != nullptr) {
        enter(arrival, edges_[arrival.edge].visits);
      } else {
        reach_leaf(arrival.edge, arrival.position);
      }
    }
  }
}

void Worker::enter(const Arrival& arrival, int visits) {
  Node& node = *arrival.node;
  children_.clear();
  {
    const std::scoped_lock lock(node);
    plan_mate_search(arrival);
    new_bytes_ -= node.bytes();
    share_out(node, arrival.position, visits, arrival.edge == kNoEdge);
    new_bytes_ += node.bytes();
    for (const Share& share : shares_) {
      Child& child = node.children()[share.child];
      children_.push_back(child);
      child.in_flight += share.visits;
    }
  }
  for (std::size_t index = 0; index < shares_.size(); ++index) {
    const Child& child = children_[index];
    const Share& share = shares_[index];
    Edge& edge = edges_.emplace_back(Edge{&node, share.child, arrival.edge, share.visits, arrival.position.mover()});
    const bool collides = child.node == nullptr && child.in_flight > 0;
    if (!child.verdict.is_open()) {
      edge.backup.set_value(child.verdict.value(), edge.visits);
      playouts_ += edge.visits;
      counts_.verdicts += edge.visits;
    } else if (!collides) {
      prefetch(child.node);
      Arrival& next = next_level_.emplace_back(arrival);
      next.position.play(child.move);
      next.edge = static_cast<int>(edges_.size()) - 1;
      next.node = child.node;
      next.earlier_visits = child.visits;
      edge.reached = History::Entry::of(next.position);
      if (child.node == nullptr) batch_->expect(next.position);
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
  if (arrival.earlier_visits < due) return;
  const int nodes = params.tree_mate_nodes * growth;
  if (nodes == 0 || nodes > kMostTreeMateNodes || round == kMostRounds) return;
  mate_searches_.push_back({arrival, round, nodes, arrival.earlier_visits >= kOverdueFactor * due});
}

void Worker::share_out(Node& node, const Position& position, int visits, bool is_root) {
  const Params& params = search_.params();
  shares_.clear();
  if (is_root && params.root_policy != nullptr) {
    if (const auto child = params.root_policy->next_child(node)) return shares_.push_back({*child, visits});
  }
  if (is_root && params.lines > 1) share_among_lines(node, params.lines, visits, params.root_puct, shares_);
  if (!shares_.empty()) return;
  share_visits(node, position, visits, is_root ? params.root_puct : params.puct, params.weights, shares_);
}

void Worker::reach_leaf(int edge, const Position& position) {
  const MoveList moves = legal_moves(position);
  const Verdict verdict = judge_leaf(edge, position, !moves.empty());
  ++playouts_;
  if (verdict.is_open()) {
    leaves_.push_back({position, edge, add_to_batch(position, moves)});
  } else {
    edges_[edge].backup.verdict = verdict.one_ply_earlier();
    edges_[edge].backup.set_value(verdict.one_ply_earlier().value(), 1);
    ++counts_.verdicts;
  }
}

int Worker::add_to_batch(const Position& position, const MoveList& moves) {
  const int load = batch_->load();
  const int result = batch_->add(position, moves);
  ++(batch_->load() > load ? counts_.evaluations : counts_.cache_hits);
  return result;
}

Repetition Worker::repetition_after(int edge) {
  line_.clear();
  for (; edge != kNoEdge; edge = edges_[edge].parent) line_.push_back(edges_[edge].reached);
  for (auto entry = line_.rbegin(); entry != line_.rend(); ++entry) history_.push(*entry);
  const Repetition repetition = history_.repetition();
  history_.pop(line_.size());
  return repetition;
}

// What a draw by the edge's move is worth to the side to move after it, per mille. A draw takes the Draw_Value of the
// side whose move brings it about. If that move answers a repetition at the root, the root's move did.
int Worker::draw_value_at(int edge) {
  const std::array<int, 2>& values = search_.params().draw_values;
  const int parent = edges_[edge].parent;
  const bool answers_root = parent != kNoEdge && edges_[parent].parent == kNoEdge;
  if (answers_root && repetition_after(parent).occurrences > 1) return values[edges_[parent].mover];
  return 1000 - values[edges_[edge].mover];
}

Verdict Worker::judge_leaf(int edge, const Position& position, bool has_legal_move) {
  const Repetition repetition = repetition_after(edge);
  const bool follows_root = edges_[edge].parent == kNoEdge;
  // Past a limit that outranks mate, it no longer matters whether the side to move could move.
  const bool is_mated = !has_legal_move && search_.plies_for_mate(position) >= 0;
  if (const auto outcome = judge(position, repetition, !is_mated, search_.params().move_limit)) {
    if (outcome->result == Result::kDraw) return Verdict::proven_draw(draw_value_at(edge));
    return outcome->result == win_for(position.mover()) ? Verdict::proven(Verdict::kWin, 1)
                                                        : Verdict::proven(Verdict::kLoss);
  }
  const EnteringKingRule rule = search_.params().entering_king_rule;
  if (can_declare_win(position, rule) || winning_try(position, rule)) return Verdict::proven(Verdict::kWin, 1);
  if (repetition.opponent_kept_checking || repetition.mover_gained_pieces) return Verdict::assumed(Verdict::kWin);
  // A repeated position is taken for a draw, although the side to move may have something better, even a mate. That is
  // too rough right after a move at the root, which may be played, and for a side that would lose by checking again.
  if (repetition.occurrences == 1 || follows_root || repetition.mover_kept_checking) return {};
  return Verdict::assumed_draw(draw_value_at(edge));
}

void Worker::find_mates(mate::Prover& prover, bool may_put_off) {
  const auto note = [&](int edge, const std::optional<mate::Mate>& mate) {
    if (mate) edges_[edge].backup.verdict = Verdict::proven(Verdict::kWin, mate->plies).one_ply_earlier();
  };
  for (const Leaf& leaf : leaves_) {
    const int plies = std::min(search_.params().leaf_mate_plies, search_.plies_for_mate(leaf.position));
    note(leaf.edge, mate::find_short_mate(leaf.position, plies, search_.repeated_keys()));
  }
  bool is_in_a_hurry = false;
  for (const auto& [arrival, round, nodes, is_overdue] : mate_searches_) {
    is_in_a_hurry = is_in_a_hurry || (may_put_off && batch_->is_ready());
    if ((is_in_a_hurry && !is_overdue) || !arrival.node->claim_mate_search(round)) continue;
    const Position& position = arrival.position;
    note(arrival.edge, prover.prove({position, search_.plies_for_mate(position), search_.repeated_keys()}, nodes));
  }
}

void Worker::apply(const nn::Batch& batch) {
  int new_nodes = 0;
  const auto make_node = [&](int result) {
    const nn::Evaluation evaluation = batch.result(result);
    Node* const node = Node::make(evaluation.value, evaluation.logits, search_.params().weights);
    ++new_nodes;
    new_bytes_ += node->bytes();
    return node;
  };
  if (root_result_) search_.set_root(make_node(*std::exchange(root_result_, std::nullopt)));
  for (const Leaf& leaf : leaves_) {
    Backup& backup = edges_[leaf.edge].backup;
    if (backup.verdict.is_open()) {
      backup.node = make_node(leaf.result);
      backup.set_value(1 - backup.node->value(), 1);
    } else {
      backup.set_value(backup.verdict.value(), 1);
    }
  }
  search_.tree().count_growth(new_nodes, std::exchange(new_bytes_, 0));
  back_up();
  if (playouts_ > 0) search_.finish_playouts(std::exchange(playouts_, 0));
  search_.tree().make_room(new_nodes, search_.params().tree_bytes);
}

void Worker::abandon() {
  if (std::exchange(root_result_, std::nullopt)) search_.return_root();
  for (Edge& edge : edges_) edge.backup = {};
  search_.tree().count_growth(0, std::exchange(new_bytes_, 0));
  back_up();
  search_.return_playouts(std::exchange(playouts_, 0));
  // An exception may have left moves of the tree in history_. This makes gather() copy it anew.
  start_count_ = 0;
}

void Worker::back_up() {
  while (!edges_.empty()) {
    const int parent = edges_.back().parent;
    const Backup below = back_up_last_node();
    if (parent == kNoEdge) {
      if (below.verdict.is_proven()) search_.note_proof();
      continue;
    }
    Backup& above = edges_[parent].backup;
    above.add(below.playouts, below.playouts - below.value_sum, below.moments.for_opponent());
    if (below.verdict.is_proven()) above.verdict = below.verdict.one_ply_earlier();
  }
  leaves_.clear();
  mate_searches_.clear();
}

// Backs up the edges at the end of edges_ that leave one node, under one hold of its lock. Returns their total, from
// the view of that node's side to move.
Worker::Backup Worker::back_up_last_node() {
  Node& node = *edges_.back().node;
  const int parent = edges_.back().parent;
  const std::scoped_lock lock(node);
  Backup total;
  bool has_new_proof = false;
  for (; !edges_.empty() && edges_.back().parent == parent; edges_.pop_back()) {
    const Edge& edge = edges_.back();
    const Backup& backup = edge.backup;
    Child& child = node.children()[edge.child];
    child.in_flight -= edge.visits;
    child.visits += backup.playouts;
    child.value_sum += backup.value_sum;
    if (backup.node != nullptr) child.node = backup.node;
    // Two threads may prove the same move, and the first proof is as good as the second.
    if (child.verdict.is_open()) child.verdict = backup.verdict;
    has_new_proof = has_new_proof || backup.verdict.is_proven();
    total.add(backup.playouts, backup.value_sum, backup.moments);
  }
  if (has_new_proof) total.verdict = node.verdict();
  node.spread().add(total.moments, total.playouts);
  const Params& params = search_.params();
  if (params.value_sharpness > 0 && total.playouts > 0) {
    total.value_sum = node.revalue(total.playouts, params.value_sharpness);
  }
  return total;
}

}  // namespace tokin::mcts
