#include "engine/mate/composed.h"

#include <limits>
#include <unordered_map>

#include "engine/mate/checks.h"
#include "engine/mate/evasions.h"
#include "engine/mate/proof_search.h"
#include "engine/mate/short_mate.h"

namespace tokin::mate {
namespace {

// Depth-first, with plies as composers count them. df-pn rules out the checks that do not mate in time even if
// every interposition that is taken is free, which leaves few.
class ComposedSearch {
 public:
  ComposedSearch(ProofSearch& proof, const Problem& problem, const ProofSearch::StopTest& should_stop)
      : proof_(proof), avoid_(problem.avoid), should_stop_(should_stop) {}

  bool is_stopped() const { return is_stopped_; }

  // No mate is shorter than the result, in a position that has one in `plies`.
  int least_plies(const Position& position, int plies) {
    while (plies > 1) {
      const ProofState state = prove(position, plies - 2);
      if (!state.is_mate()) break;
      plies = state.plies;
    }
    return plies;
  }

  // Move{} if there is none.
  Move mating_check(const Position& position, int plies) {
    if (plies < 1 || is_avoided(position, avoid_)) return Move{};
    for (const Move check : checking_moves(position)) {
      if (is_mated(position.after(check), plies - 1)) return check;
    }
    return Move{};
  }

  // The defence that lasts longest, in a position that is mated in exactly `plies`.
  Move longest_defence(const Position& checked, int plies) {
    Move longest{};
    any_evasion(checked, [&](Move evasion) {
      if (loses(checked, evasion, plies - 2)) return false;
      const bool counts = !is_futile(checked, evasion, plies - 2);
      if (counts || !longest) longest = evasion;
      return counts;
    });
    return longest;
  }

 private:
  static constexpr std::size_t kMostRemembered = 2'000'000;

  struct Bounds {
    int escapes_within = -1;
    int mated_within = std::numeric_limits<int>::max();
  };

  bool is_mated(const Position& checked, int plies) {
    is_stopped_ = is_stopped_ || should_stop_(++nodes_);
    if (is_stopped_ || is_avoided(checked, avoid_)) return false;
    if (bounds_.size() > kMostRemembered) bounds_.clear();
    const Bounds known = bounds_[checked.key()];
    if (plies <= known.escapes_within || plies >= known.mated_within) return plies >= known.mated_within;
    const bool result = prove(checked, plies).is_mate() && every_evasion_fails(checked, plies);
    Bounds& bounds = bounds_[checked.key()];
    (result ? bounds.mated_within : bounds.escapes_within) = plies;
    return result;
  }

  bool every_evasion_fails(const Position& checked, int plies) {
    bool has_futile = false;
    const auto escapes = [&](Move evasion) {
      if (loses(checked, evasion, plies)) return false;
      has_futile = true;
      return !is_futile(checked, evasion, plies);
    };
    if (any_evasion(checked, escapes)) return false;
    if (!has_futile || plies == 0) return true;
    // An interposition that makes the mate longer than it is against any other defence is a real one.
    const auto needs_all_plies = [&](Move evasion) {
      return loses(checked, evasion, plies) && !loses(checked, evasion, plies - 2) &&
             !is_futile(checked, evasion, plies - 2);
    };
    return any_evasion(checked, needs_all_plies);
  }

  bool loses(const Position& checked, Move evasion, int plies) {
    return static_cast<bool>(mating_check(checked.after(evasion), plies - 1));
  }

  bool is_futile(const Position& checked, Move evasion, int plies) {
    if (!is_block(checked, evasion)) return false;
    const Square checker = checked.checkers().first();
    const Position blocked = checked.after(evasion);
    return std::ranges::any_of(checking_moves(blocked), [&](Move capture) {
      if (capture.from() != checker || capture.to() != evasion.to()) return false;
      Setup setup = blocked.after(capture).setup();
      const PieceType taken = unpromoted(type_of(blocked.piece_on(capture.to())));
      --setup.hands[blocked.mover()][taken];
      // The attacker must do without the piece. A dropped one may be dropped again, but one from the board is gone.
      if (evasion.is_drop()) ++setup.hands[checked.mover()][taken];
      return is_mated(Position(setup), plies);
    });
  }

  // With free blocks. An even number of plies has the defender to move.
  ProofState prove(const Position& position, int plies) {
    const ProofSearch::StopTest should_stop = [this](std::uint64_t nodes) { return should_stop_(nodes_ + nodes); };
    const Color attacker = plies % 2 == 0 ? opponent(position.mover()) : position.mover();
    proof_.start(position, {attacker, avoid_, /*are_blocks_free=*/true}, should_stop);
    const ProofState state = proof_.search(position, plies).state;
    nodes_ += proof_.nodes();
    is_stopped_ = proof_.is_stopped();
    return state;
  }

  ProofSearch& proof_;
  std::span<const std::uint64_t> avoid_;
  const ProofSearch::StopTest& should_stop_;
  std::unordered_map<std::uint64_t, Bounds> bounds_;
  std::uint64_t nodes_ = 0;
  bool is_stopped_ = false;
};

}  // namespace

std::optional<std::vector<Move>> find_composed_line(ProofSearch& proof, const Problem& problem,
                                                    const std::vector<Move>& solver_line,
                                                    const std::function<bool(std::uint64_t nodes)>& should_stop) {
  // The recursion holds positions and move lists, and a thread's stack may be small.
  constexpr int kMostPlies = 61;
  ComposedSearch search(proof, problem, should_stop);
  Position position = problem.position;
  int plies = search.least_plies(position, static_cast<int>(solver_line.size()));
  for (; plies < std::ssize(solver_line); plies += 2) {
    if (plies > kMostPlies) return std::nullopt;
    if (search.mating_check(position, plies)) break;
  }
  if (search.is_stopped()) return std::nullopt;
  if (plies == std::ssize(solver_line)) return solver_line;

  std::vector<Move> line;
  for (; plies > 0; --plies) {
    const Move move = plies % 2 == 1 ? search.mating_check(position, plies) : search.longest_defence(position, plies);
    if (!move || search.is_stopped()) return std::nullopt;
    line.push_back(move);
    position.play(move);
  }
  return line;
}

}  // namespace tokin::mate
