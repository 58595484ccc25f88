#include "engine/mate/dfpn.h"

#include <algorithm>
#include <utility>

#include "engine/mate/checks.h"
#include "engine/mate/composed.h"
#include "engine/mate/proof_search.h"
#include "engine/rules/movegen.h"

namespace tokin::mate {
namespace {

// The search for a shorter mate may take this many nodes, plus as many as the first mate took.
constexpr std::uint64_t kShorteningNodes = 4'000'000;

// Reads a proof out as a line. The table holds only upper bounds on lengths, some of them loose and some forgotten, so
// a defence is followed to its end before it is believed to be the longest.
class LineBuilder {
 public:
  explicit LineBuilder(ProofSearch& search) : search_(search) {}

  // The move must mate within `plies`. The line is empty if the search was stopped.
  std::vector<Move> build(const Position& position, Move move, int plies) {
    positions_.reserve(plies + 1);
    positions_.assign(1, position);
    std::vector<Move> line = line_from(move, plies);
    if (search_.is_stopped()) return {};
    search_.remember_mate(position, static_cast<int>(line.size()));
    std::ranges::reverse(line);
    return line;
  }

 private:
  // The last move comes first.
  using Backwards = std::vector<Move>;

  struct Option {
    Move move;
    // An upper bound, this move included.
    int plies;
  };

  Backwards line_from(Move move, int plies) {
    positions_.push_back(positions_.back());
    positions_.back().play(move);
    Backwards line = positions_.size() % 2 == 0 ? longest_defence(plies - 1) : shortest_attack(plies - 1);
    if (!search_.is_stopped()) search_.remember_mate(positions_.back(), static_cast<int>(line.size()));
    positions_.pop_back();
    line.push_back(move);
    return line;
  }

  Backwards shortest_attack(int plies) {
    const Option check = best_check(plies);
    return search_.is_stopped() ? Backwards{} : line_from(check.move, check.plies);
  }

  Backwards longest_defence(int plies) {
    Backwards longest;
    for (const Option& evasion : evasions_by_length(plies)) {
      if (evasion.plies <= static_cast<int>(longest.size()) || search_.is_stopped()) break;
      // An earlier evasion's line may have tightened this one's bound.
      const int bound = known_length(evasion.move, evasion.plies).value_or(evasion.plies);
      if (bound <= static_cast<int>(longest.size())) continue;
      if (Backwards line = line_from(evasion.move, bound); line.size() > longest.size()) longest = std::move(line);
    }
    return longest;
  }

  // These hold a position or a move list, and must not be inlined into the recursion, whose stack may be small.
  [[gnu::noinline]] std::optional<int> known_length(Move move, int plies) {
    const auto rest = search_.known_mate(positions_.back().after(move), plies - 1);
    return rest ? std::optional(*rest + 1) : std::nullopt;
  }

  [[gnu::noinline]] Option best_check(int plies) {
    Option best = {Move{}, plies + 1};
    for (const Move check : checking_moves(positions_.back())) {
      if (const auto length = known_length(check, plies); length && *length < best.plies) best = {check, *length};
    }
    if (best.move) return best;
    const ProofSearch::Result again = search_.search(positions_.back(), plies);
    return {again.move, again.state.plies};
  }

  [[gnu::noinline]] std::vector<Option> evasions_by_length(int plies) {
    std::vector<Option> evasions;
    for (const Move move : legal_moves(positions_.back())) {
      evasions.push_back({move, known_length(move, plies).value_or(plies)});
    }
    std::ranges::stable_sort(evasions, std::greater{}, &Option::plies);
    return evasions;
  }

  ProofSearch& search_;
  std::vector<Position> positions_;
};

// An evasion after which the mate needs all of the `plies` that follow it, or Move{} if the search was stopped.
Move stubborn_evasion(ProofSearch& search, const Position& checked, int plies) {
  MoveList evasions = legal_moves(checked);
  if (plies == 1) return evasions[0];
  std::stable_partition(evasions.begin(), evasions.end(),
                        [&](Move move) { return search.is_known_refuted(checked.after(move), plies - 2); });
  for (const Move move : evasions) {
    if (search.is_stopped()) break;
    if (search.search(checked.after(move), plies - 2).state.is_refuted()) return move;
  }
  return Move{};
}

// A line of the shortest length may still pair a weak defence with a slow attack. This one has the same first move and
// best play by both sides, unless the search is stopped: then it is the given one.
std::vector<Move> with_best_play(ProofSearch& search, Position position, const std::vector<Move>& line) {
  std::vector<Move> best = {line.front()};
  for (int plies = static_cast<int>(line.size()) - 2; plies > 0; plies -= 2) {
    position.play(best.back());
    const Move evasion = stubborn_evasion(search, position, plies);
    if (!evasion) return line;
    position.play(evasion);
    const Move check = search.search(position, plies).move;
    if (!check) return line;
    best.insert(best.end(), {evasion, check});
  }
  return best;
}

}  // namespace

Solver::Solver(std::size_t table_bytes)
    : search_(std::make_unique<ProofSearch>(table_bytes, kMaxMatePlies)), table_bytes_(table_bytes) {}

Solver::~Solver() = default;

void Solver::forget() {
  if (std::exchange(has_learned_, false)) search_->renew_table(table_bytes_);
}

Solution Solver::solve(const Problem& problem, const std::function<bool(std::uint64_t nodes)>& should_stop,
                       const std::function<void(const std::vector<Move>& line)>& on_mate) {
  if (problem.max_plies < 1) return {Conclusion::kNoMate, {}, 0};
  const int max_plies = (problem.max_plies - 1) | 1;
  has_learned_ = true;
  search_->age_table();
  search_->start(problem.position, {problem.position.mover(), problem.avoid}, should_stop);

  Solution solution = {Conclusion::kUnknown, {}, 0};
  int plies = std::min(max_plies, kMaxMatePlies);
  for (; plies > 0; plies = static_cast<int>(solution.line.size()) - 2) {
    const auto [state, move] = search_->search(problem.position, plies);
    if (state.is_refuted()) {
      solution.is_shortest = solution.conclusion == Conclusion::kMate;
      const bool is_final = state.plies >= std::min(max_plies, ProofState::kForever);
      if (!solution.is_shortest && is_final) solution.conclusion = Conclusion::kNoMate;
    }
    if (!state.is_mate()) break;
    std::vector<Move> line = LineBuilder(*search_).build(problem.position, move, state.plies);
    if (line.empty()) break;
    if (solution.line.empty()) search_->limit_nodes(2 * search_->nodes() + kShorteningNodes);
    solution = {Conclusion::kMate, std::move(line), 0};
    if (on_mate) on_mate(solution.line);
  }
  solution.is_shortest |= plies < 0;
  if (solution.is_shortest) solution.line = with_best_play(*search_, problem.position, solution.line);
  solution.nodes = search_->nodes();
  return solution;
}

std::optional<std::vector<Move>> Solver::composed_line(const Problem& problem, const Solution& solution,
                                                       const std::function<bool(std::uint64_t nodes)>& should_stop) {
  if (solution.conclusion != Conclusion::kMate) return std::nullopt;
  // It is a harder search than shortening, so where that gave up it is only tried briefly.
  const std::uint64_t most_nodes = kShorteningNodes + (solution.is_shortest ? 2 * solution.nodes : 0);
  return find_composed_line(*search_, problem, solution.line,
                            [&](std::uint64_t nodes) { return nodes > most_nodes || should_stop(nodes); });
}

}  // namespace tokin::mate
