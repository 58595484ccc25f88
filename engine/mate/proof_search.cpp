#include "engine/mate/proof_search.h"

#include <limits>

#include "engine/mate/checks.h"
#include "engine/mate/evasions.h"
#include "engine/mate/king_ring.h"
#include "engine/mate/proof_hands.h"
#include "engine/mate/short_mate.h"
#include "engine/rules/legality.h"
#include "engine/split_mix.h"

namespace tokin::mate {
namespace {

constexpr std::uint64_t kNodesPerPoll = 64;
constexpr std::uint32_t kInfinite = ProofState::kInfinite;

std::uint32_t at_most(std::uint64_t number, std::uint32_t limit) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(number, limit));
}

std::uint64_t extended_path(std::uint64_t path, const NodeKey& key) {
  return scrambled(path + key.hand.bits()) ^ key.board;
}

// Whether a move usually shares the fate of the one before it: another piece interposed on the same square, or a
// promotion declined that costs nothing.
bool is_variation(const Position& position, bool attacking, Move move, Move previous) {
  if (move.to() != previous.to()) return false;
  if (move.is_drop()) return !attacking && previous.is_drop();
  return move.from() == previous.from() && only_gains_by_promoting(type_of(position.piece_on(move.from())));
}

// Whether the check takes the only piece between its own square and the king.
bool takes_block(const Position& position, Move check) {
  const Square king = position.king_square(opponent(position.mover()));
  return !check.is_drop() && (between(check.from(), king) & position.occupied()) == Bitboard::of(check.to());
}

}  // namespace

ProofSearch::ProofSearch(std::size_t table_bytes, int max_plies) : table_(table_bytes), frames_(max_plies + 1) {}

void ProofSearch::start(const Position& position, const Rules& rules, const StopTest& should_stop) {
  rules_ = rules;
  should_stop_ = &should_stop;
  nodes_ = 0;
  node_limit_ = std::numeric_limits<std::uint64_t>::max();
  is_stopped_ = false;

  // Problems share entries only if they have the same rules and the same set of pieces.
  Hand pieces = pooled_hands(position);
  position.occupied().for_each([&](Square square) {
    if (const PieceType type = unpromoted(type_of(position.piece_on(square))); type != kKing) pieces.add(type);
  });
  salt_ = scrambled(std::uint64_t{pieces.bits()} << 1 | rules.attacker | std::uint64_t{rules.are_blocks_free} << 63);
  for (const std::uint64_t key : rules.avoid) salt_ += scrambled(key);
}

ProofSearch::Result ProofSearch::search(const Position& position, int plies) {
  Frame& root = frames_[0];
  root.position = position;
  root.key = key_of(position, plies);
  root.path = extended_path(0, root.key);
  if (const auto fact = table_.find_fact(root.key); fact && fact->is_refuted()) return {*fact, Move{}};
  // visit() expects a defender with plies left for each evasion, as the table cannot store negative ones.
  if (!is_attacking(position)) {
    if (const ProofState seen = glance(position, plies); seen.is_refuted()) return {seen, Move{}};
  }
  const ProofState state = visit(0, {kInfinite, kInfinite});
  return {state, state.is_mate() && is_attacking(position) ? select_child(0).best->move : Move{}};
}

std::optional<int> ProofSearch::known_mate(const Position& position, int plies) {
  count_node();
  if (is_avoided(position, rules_.avoid)) return std::nullopt;
  if (const ProofState state = glance(position, plies); state.is_mate()) return state.plies;
  const auto fact = table_.find_fact(key_of(position, plies));
  return fact && fact->is_mate() ? std::optional<int>(fact->plies) : std::nullopt;
}

bool ProofSearch::is_known_refuted(const Position& position, int plies) const {
  const auto fact = table_.find_fact(key_of(position, plies));
  return fact && fact->is_refuted();
}

void ProofSearch::remember_mate(const Position& position, int plies) {
  // The game is likely to pass through here, so this should outlast the search's other entries.
  constexpr std::uint64_t kWorth = 1 << 24;
  const NodeKey key = key_of(position, plies);
  table_.store_fact(key.board, ProofState::mate(key.hand, plies), kWorth);
}

// A free block leaves the attacker an even number of plies. The next check pays for both moves, unless it takes the
// block.
int ProofSearch::plies_of(const Frame& frame, Move move) const {
  if (!rules_.are_blocks_free) return 1;
  if (!is_attacking(frame.position)) return is_block(frame.position, move) ? 0 : 1;
  if (frame.key.plies_left % 2 == 1) return 1;
  return takes_block(frame.position, move) ? 0 : 2;
}

ProofSearch::Costs ProofSearch::costs_of(const ProofState& state, const Position& position) const {
  return is_attacking(position) ? Costs{state.proof, state.disproof} : Costs{state.disproof, state.proof};
}

NodeKey ProofSearch::key_of(const Position& position, int plies_left) const {
  // Keys to avoid include the hands, so while there are any, a result for one hand says nothing of another.
  return {(rules_.avoid.empty() ? position.board_key() : position.key()) ^ salt_, position.hand(rules_.attacker),
          plies_left};
}

void ProofSearch::count_node() {
  if (nodes_++ % kNodesPerPoll == 0 && !is_stopped_) is_stopped_ = nodes_ > node_limit_ || (*should_stop_)(nodes_);
}

// What the position's own moves show: mate, no mate, or first proof numbers.
ProofState ProofSearch::glance(const Position& position, int plies_left) const {
  if (!is_attacking(position)) return glance_at_evasions(position, plies_left);
  if (const Move move = plies_left > 0 ? find_mate_in_one(position, rules_.avoid) : Move{}) {
    return ProofState::mate(hand_before_check(position, move, hand_without_new_blocks(position.after(move))), 1);
  }
  const MoveList checks = checking_moves(position);
  if (checks.empty()) return ProofState::refuted(hand_without_new_checks(position), ProofState::kForever);
  const auto may_mate_after_blocks = [&](Move check) {
    if (plies_left == 0) return takes_block(position, check);
    const Position checked = position.after(check);
    return blocking_squares(checked) && !glance_at_evasions(checked, 0).is_refuted();
  };
  if (plies_left <= 1 && !(rules_.are_blocks_free && std::ranges::any_of(checks, may_mate_after_blocks))) {
    return ProofState::refuted(position.hand(rules_.attacker), plies_left);
  }
  return {static_cast<std::uint32_t>(1 + KingRing(position).open.count() / 2),
          static_cast<std::uint32_t>(checks.size())};
}

ProofState ProofSearch::glance_at_evasions(const Position& checked, int plies_left) const {
  const ProofState too_late = ProofState::refuted(checked.hand(rules_.attacker), plies_left);
  if (plies_left < 0) return too_late;
  std::uint32_t evasions = 0;
  bool takes_a_ply = false;
  any_evasion(checked, [&](Move evasion) {
    takes_a_ply = takes_a_ply || !rules_.are_blocks_free || !is_block(checked, evasion);
    // Taking the checker is the hardest defence to overcome.
    evasions += checked.checkers().has(evasion.to()) ? 2 : 1;
    return evasion.is_drop();
  });
  if (evasions == 0) return ProofState::mate(hand_without_new_blocks(checked), 0);
  return plies_left == 0 && takes_a_ply ? too_late : ProofState{evasions, 1};
}

// A shortest mate never comes back to a board with the same hand or a poorer one.
std::optional<ProofState> ProofSearch::find_repetition(const NodeKey& key, int ply) const {
  for (int earlier = ply - 4; earlier >= 0; earlier -= 2) {
    const NodeKey& old = frames_[earlier].key;
    if (old.board == key.board && old.hand.covers(key.hand)) {
      return ProofState::refuted(key.hand, ProofState::kForever, earlier);
    }
  }
  return std::nullopt;
}

// The best known state of a position, if it came at `ply` of the path.
ProofState ProofSearch::evaluate(const Position& position, int ply, int plies_left) {
  count_node();
  const Frame& parent = frames_[ply - 1];
  const NodeKey key = key_of(position, plies_left);
  // Only free blocks lead this deep, and then only a refutation must be true.
  if (ply == std::ssize(frames_)) return ProofState::mate(key.hand, plies_left);
  if (is_avoided(position, rules_.avoid)) return ProofState::refuted(key.hand, ProofState::kForever);
  if (const auto fact = table_.find_fact(key)) return *fact;
  if (const auto repetition = find_repetition(key, ply)) return *repetition;
  if (const auto estimate = table_.find_estimate(key)) {
    return table_.find_cycle(extended_path(parent.path, key), key).value_or(*estimate);
  }
  return glance(position, key.plies_left);
}

void ProofSearch::expand(int ply) {
  Frame& frame = frames_[ply];
  const bool attacking = is_attacking(frame.position);
  frame.children.clear();
  child_positions_.clear();
  const auto add = [&](Move move) {
    const bool waits =
        !frame.children.empty() && is_variation(frame.position, attacking, move, frame.children.back().move);
    frame.children.push_back({move, waits, {}});
    if (!waits) {
      Position& next = child_positions_.emplace_back(frame.position);
      next.play(move);
      table_.prefetch(key_of(next, plies_after(frame, move)));
    }
    return false;
  };
  if (attacking) {
    for (const Move check : checking_moves(frame.position)) add(check);
  } else {
    any_evasion(frame.position, add);
  }
  auto next = child_positions_.begin();
  for (Child& child : frame.children) {
    if (!child.is_waiting) child.state = evaluate(*next++, ply + 1, plies_after(frame, child.move));
  }
}

// Sums the children's costs and picks the next. A waiting child joins in once the one before it has failed.
ProofSearch::Selection ProofSearch::select_child(int ply) {
  Frame& frame = frames_[ply];
  Selection selection = {{kInfinite, 0}, nullptr, kInfinite};
  const bool attacking = is_attacking(frame.position);
  bool previous_lost = false;
  std::uint64_t loss_sum = 0;
  std::uint64_t loss_max = 0;
  std::uint32_t unlost = 0;
  for (Child& child : frame.children) {
    if (child.is_waiting) {
      if (!previous_lost) continue;
      child = {child.move, false, evaluate(frame.position.after(child.move), ply + 1, plies_after(frame, child.move))};
    }
    const Costs costs = costs_of(child.state, frame.position);
    previous_lost = costs.loss == 0;
    loss_sum += costs.loss;
    loss_max = std::max<std::uint64_t>(loss_max, costs.loss);
    unlost += costs.loss != 0;
    // Among wins, the shortest mate or the most lasting refutation.
    const bool is_better_win = costs.win == 0 && selection.costs.win == 0 &&
                               (child.state.plies < selection.best->state.plies) == child.state.is_mate();
    selection.second_best_win = std::min(selection.second_best_win, std::max(costs.win, selection.costs.win));
    if (costs.win < selection.costs.win || is_better_win) {
      selection.costs.win = costs.win;
      selection.best = &child;
    }
  }
  // Checks transpose so often that their sum would count the same positions many times.
  selection.costs.loss = at_most(attacking && unlost > 0 ? loss_max + unlost - 1 : loss_sum, kInfinite - 1);
  return selection;
}

void ProofSearch::enter(int ply, Move move) {
  const Frame& parent = frames_[ply - 1];
  Frame& frame = frames_[ply];
  frame.position = parent.position;
  frame.position.play(move);
  frame.key = key_of(frame.position, plies_after(parent, move));
  frame.path = extended_path(parent.path, frame.key);
}

// Searches below the frame until it is settled or one of its costs reaches its limit.
ProofState ProofSearch::visit(int ply, Costs limits) {
  const std::uint64_t nodes_before = nodes_;
  count_node();
  expand(ply);
  for (;;) {
    const Selection selection = select_child(ply);
    if (selection.costs.win == 0 || selection.costs.win >= limits.win || selection.costs.loss >= limits.loss ||
        is_stopped_) {
      return conclude(ply, selection, nodes_ - nodes_before);
    }
    Child& child = *selection.best;
    enter(ply + 1, child.move);
    // A sibling's search may have settled it.
    if (const auto fact = table_.find_fact(frames_[ply + 1].key)) {
      child.state = *fact;
      continue;
    }
    // Staying a little past the second best saves switching back and forth.
    const std::uint64_t rival = selection.second_best_win;
    const std::uint32_t win_limit = at_most(rival + rival / 4 + 1, limits.win);
    const std::uint32_t loss_limit =
        limits.loss - selection.costs.loss + costs_of(child.state, frames_[ply].position).loss;
    child.state = visit(ply + 1, {loss_limit, win_limit});
  }
}

// The child's state, with its plies counted from the frame.
ProofState ProofSearch::state_through(const Frame& frame, const Child& child) const {
  ProofState state = child.state;
  if (state.plies == ProofState::kForever) return state;
  int plies = state.plies + plies_of(frame, child.move);
  // The table does not tell a position after a free block from the same one without, whose plies differ by one.
  if ((frame.key.plies_left - plies) % 2 != 0) plies += state.is_mate() ? 1 : -1;
  state.plies = static_cast<std::int16_t>(plies);
  return state;
}

// The mover wins with the child's move.
ProofState ProofSearch::state_of_win(const Frame& frame, const Child& child) const {
  ProofState state = state_through(frame, child);
  state.hand = is_attacking(frame.position)
                   ? hand_before_check(frame.position, child.move, state.hand)
                   : hand_intersection(state.hand, hand_allowing_evasion(frame.position, child.move));
  return state;
}

// The mover loses with every move.
ProofState ProofSearch::state_of_loss(const Frame& frame) const {
  if (!is_attacking(frame.position)) {
    ProofState state = ProofState::mate(hand_without_new_blocks(frame.position), 0);
    for (const Child& child : frame.children) {
      state.hand = hand_union(state.hand, child.state.hand);
      state.plies = std::max(state.plies, state_through(frame, child).plies);
    }
    return state;
  }
  ProofState state = ProofState::refuted(hand_without_new_checks(frame.position), ProofState::kForever);
  for (const Child& child : frame.children) {
    state.hand = hand_intersection(state.hand, hand_before_check(frame.position, child.move, child.state.hand));
    state.plies = std::min(state.plies, state_through(frame, child).plies);
    state.cycle_ply = std::min(state.cycle_ply, child.state.cycle_ply);
  }
  return state;
}

// Finds the frame's state and stores it.
ProofState ProofSearch::conclude(int ply, const Selection& selection, std::uint64_t work) {
  const Frame& frame = frames_[ply];
  const Costs costs = selection.costs;
  if (costs.win != 0 && costs.loss != 0) {
    const ProofState estimate =
        is_attacking(frame.position) ? ProofState{costs.win, costs.loss} : ProofState{costs.loss, costs.win};
    table_.store_estimate(frame.key, estimate, work);
    return estimate;
  }
  ProofState state = costs.win == 0 ? state_of_win(frame, *selection.best) : state_of_loss(frame);
  if (state.cycle_ply >= ply) {
    state.cycle_ply = ProofState::kNoCycle;
    table_.store_fact(frame.key.board, state, work);
  } else {
    // evaluate() looks for a stored cycle only where it finds an estimate, so store one too.
    table_.store_estimate(frame.key, table_.find_estimate(frame.key).value_or(ProofState{}), work);
    table_.store_cycle(frame.path, state);
  }
  return state;
}

}  // namespace tokin::mate
