#include "engine/mate/dfpn.h"

#include <gmock/gmock.h>

#include <utility>

#include "engine/formats/sfen.h"
#include "engine/mate/prover.h"
#include "engine/mate/short_mate.h"
#include "tests/support/mate_graph.h"
#include "tests/support/mate_oracle.h"

namespace tokin::mate {
namespace {

using namespace test;

constexpr int kNoLimit = 1'000'000;
constexpr std::size_t kTableBytes = 4 << 20;
// So small that entries are forgotten all the time.
constexpr std::size_t kTinyTableBytes = 8 << 10;

Solution solve_within(Solver& solver, const Problem& problem, std::uint64_t max_nodes = 10'000'000) {
  return solver.solve(problem, [=](std::uint64_t nodes) { return nodes > max_nodes; });
}

bool is_line_to_mate(Position position, const std::vector<Move>& line, const Keys& avoid = {}) {
  const Color defender = opponent(position.mover());
  for (const Move move : line) {
    if (!is_legal(position, move)) return false;
    position.play(move);
    if ((position.mover() == defender && !position.in_check()) || is_avoided(position, avoid)) return false;
  }
  return position.mover() == defender && legal_moves(position).empty();
}

// `length` is the right answer: 0 for no mate.
void expect_length(Solver& solver, const Position& position, int max_plies, int length, const Keys& avoid = {}) {
  const Solution solution = solve_within(solver, {position, max_plies, avoid});
  ASSERT_EQ(solution.conclusion, length == 0 ? Conclusion::kNoMate : Conclusion::kMate) << to_sfen(position);
  ASSERT_EQ(std::ssize(solution.line), length) << to_sfen(position);
  if (length == 0) return;
  EXPECT_TRUE(solution.is_shortest) << to_sfen(position);
  EXPECT_TRUE(is_line_to_mate(position, solution.line, avoid)) << to_sfen(position);
  if (length <= 5) {
    EXPECT_TRUE(plainly_mates_with(position, solution.line[0], length, avoid)) << to_sfen(position);
  }
}

int short_mate_length(const Position& position, int max_plies) {
  const auto mate = find_short_mate(position, max_plies);
  return mate ? mate->plies : 0;
}

std::string solution_text(std::string_view sfen, int max_plies = kNoLimit, const Keys& avoid = {}) {
  Solver solver(kTableBytes);
  const Solution solution = solve_within(solver, {parse_sfen(sfen), max_plies, avoid});
  if (solution.conclusion == Conclusion::kMate) return to_usi(solution.line);
  return solution.conclusion == Conclusion::kNoMate ? "nomate" : "unknown";
}

TEST(Solver, EqualsBruteForce) {
  Solver solver(kTableBytes);
  for (const auto& [max_plies, count] : {std::pair{1, 1000}, {4, 2000}, {5, 400}}) {
    for (const Position& position : random_problems(100 + max_plies, count)) {
      expect_length(solver, position, max_plies, plain_mate_length(position, max_plies));
    }
  }
}

TEST(Solver, EqualsTheShortSearchWithATinyTable) {
  Solver solver(kTinyTableBytes);
  for (const Position& position : random_problems(2, 300))
    expect_length(solver, position, 7, short_mate_length(position, 7));
}

// A dragon and a gold chase a bare king: nearly every line can repeat.
TEST(Solver, EqualsBackwardAnalysisWithoutALimit) {
  Solver solver(4 * kTableBytes);
  const MateGraph graph(parse_sfen("4k4/9/4G4/9/9/9/9/9/+R8 b - 1"));
  int longest = 0;
  for (const Position& position : graph.samples()) {
    expect_length(solver, position, kNoLimit, graph.mate_length(position));
    longest = std::max(longest, graph.mate_length(position));
  }
  EXPECT_GE(longest, 19);
}

// The table answers for one hand from what it knows of another.
TEST(Solver, IsRightAsPiecesChangeHands) {
  Solver solver(kTableBytes);
  std::mt19937 random(4);
  for (const Position& position : random_problems(4, 600)) {
    tokin::Setup setup = position.setup();
    for (int round = 0; round < 8; ++round) {
      for (const PieceType type : kHandOrder) {
        const auto giver = static_cast<Color>(random() % 2);
        if (setup.hands[giver][type] == 0) continue;
        --setup.hands[giver][type];
        ++setup.hands[opponent(giver)][type];
      }
      expect_length(solver, Position(setup), 5, short_mate_length(Position(setup), 5));
    }
  }
}

TEST(Solver, AndTheShortSearchKeepOutOfAvoidedPositions) {
  Solver solver(kTableBytes);
  std::mt19937 random(5);
  int changed = 0;
  for (const Position& position : random_problems(5, 1000)) {
    const std::vector<Move> line = solve_within(solver, {position, 5, {}}).line;
    if (line.empty()) continue;
    Position avoided = position;
    for (const Move move : std::span(line).first(1 + random() % line.size())) avoided.play(move);
    const Keys avoid = {position.key(), avoided.key()};
    const int length = plain_mate_length(position, 5, avoid);
    expect_length(solver, position, 5, length, avoid);
    ASSERT_EQ(find_short_mate(position, 5, avoid).value_or(Mate{}).plies, length) << to_sfen(position);
    changed += length != std::ssize(line);
  }
  EXPECT_GE(changed, 20);
}

TEST(Solver, ShowsBestPlayByBothSides) {
  Solver solver(kTableBytes);
  int long_lines = 0;
  for (Position position : random_problems(6, 2000)) {
    const std::vector<Move> line = solve_within(solver, {position, 7, {}}).line;
    long_lines += line.size() == 7;
    for (std::size_t ply = 0; ply < line.size(); ++ply) {
      if (ply % 2 == 0) {
        ASSERT_EQ(short_mate_length(position, 7), line.size() - ply) << to_sfen(position);
      }
      position.play(line[ply]);
    }
  }
  EXPECT_GE(long_lines, 20);
}

TEST(Solver, KnowsTheSpecialRules) {
  EXPECT_EQ(solution_text("4k4/9/4P4/9/9/9/9/9/9 b G2r2b3g4s4n4l17p 1"), "G*5b");
  EXPECT_EQ(solution_text("4k4/9/4P4/9/9/9/9/9/9 b G 1", 0), "nomate") << "no plies left";
  EXPECT_EQ(solution_text("9/9/4P4/9/9/9/9/9/4K4 b G 1"), "nomate") << "no king to mate";
  EXPECT_EQ(solution_text(to_sfen(Position())), "nomate");
  EXPECT_EQ(solution_text("7nk/9/7G1/9/9/9/9/9/9 b P 1", 1), "nomate") << "pawn-drop mate";
  EXPECT_EQ(solution_text("8k/7pp/9/9/9/9/9/9/R8 b r2b4g4s4n4l16p 1"), "nomate") << "interposed drops";
  EXPECT_EQ(solution_text("7lk/7bp/9/9/6N2/9/9/9/9 b - 1"), "3e2c") << "a non-promotion";
  EXPECT_EQ(solution_text("4k4/9/9/9/9/9/9/9/+R8 b - 1"), "nomate") << "perpetual check";
}

// As plainly_mates(), but to take the piece that has just been interposed on `block` gives back the two plies.
bool mates_with_free_blocks(const Position& position, int plies, Square block = kNoSquare) {
  return std::ranges::any_of(legal_moves(position), [&](Move check) {
    const Position checked = position.after(check);
    const Square king = checked.king_square(checked.mover());
    if (!checked.in_check()) return false;
    const bool is_free = check.to() == block && !check.is_drop() && between(check.from(), king).has(block);
    const int rest = plies - (is_free ? 0 : 2);
    return rest >= -1 && std::ranges::all_of(legal_moves(checked), [&](Move evasion) {
             const bool blocks = evasion.from() != king && !checked.checkers().has(evasion.to());
             return mates_with_free_blocks(checked.after(evasion), rest, blocks ? evasion.to() : kNoSquare);
           });
  });
}

TEST(ProofSearch, RefutesNoMateThatOnlyInterpositionsDelay) {
  ProofSearch search(kTableBytes, kMaxMatePlies);
  const ProofSearch::StopTest never = [](std::uint64_t /*nodes*/) { return false; };
  int delayed = 0;
  int mates = 0;
  int proofs = 0;
  for (const Position& position : random_problems(8, 3000)) {
    search.start(position, {position.mover(), {}, /*are_blocks_free=*/true}, never);
    for (const int plies : {1, 3}) {
      const bool is_proved = search.search(position, plies).state.is_mate();
      proofs += is_proved;
      if (!mates_with_free_blocks(position, plies)) continue;
      ASSERT_TRUE(is_proved) << to_sfen(position);
      ++mates;
      delayed += !plainly_mates(position, plies);
    }
  }
  EXPECT_GE(delayed, 5);
  EXPECT_LE(proofs, mates + mates / 10) << "the bound is too loose to save work";
}

TEST(Prover, ProvesOnlyMatesAndWithEnoughNodesAllOfThem) {
  Prover prover;
  for (const Position& position : random_problems(7, 300)) {
    const bool has_mate = plain_mate_length(position, 5) > 0;
    for (const int nodes : {20, 20'000}) {
      const std::optional<Mate> mate = prover.prove({position, 5}, nodes);
      if (!mate) {
        EXPECT_FALSE(has_mate && nodes > 20) << to_sfen(position);
        continue;
      }
      EXPECT_LE(mate->plies, 5);
      EXPECT_TRUE(plainly_mates_with(position, mate->move, mate->plies)) << to_sfen(position);
    }
  }
}

TEST(Solver, StopsWhenAskedAndNeverAnswersWrongly) {
  const Position position = parse_sfen("8k/9/9/9/9/9/9/9/9 b RBGSNLPrb3g3s3n3l17p 1");
  int unknown = 0;
  int unshortened = 0;
  for (std::uint64_t limit = 0; limit < 100'000; limit = 2 * limit + 50) {
    Solver solver(kTableBytes);
    std::uint64_t asked_at = 0;
    std::vector<Move> reported;
    const auto should_stop = [&](std::uint64_t nodes) {
      EXPECT_LE(nodes - std::exchange(asked_at, nodes), 64);
      return nodes > limit;
    };
    const Solution solution = solver.solve({position, kNoLimit, {}}, should_stop, [&](const std::vector<Move>& line) {
      EXPECT_TRUE(is_line_to_mate(position, line));
      EXPECT_TRUE(reported.empty() || line.size() < reported.size());
      reported = line;
    });
    EXPECT_LE(solution.nodes, limit + 500);
    EXPECT_EQ(solution.conclusion, reported.empty() ? Conclusion::kUnknown : Conclusion::kMate);
    EXPECT_EQ(solution.line.size(), reported.size());
    unknown += reported.empty();
    unshortened += !reported.empty() && !solution.is_shortest;
  }
  EXPECT_GT(unknown, 0);
  EXPECT_GT(unshortened, 0);
}

TEST(Solver, WorksAsHardAsANewOneOnceItHasForgotten) {
  const Problem problem{parse_sfen("3sks3/9/4S4/9/9/8B/9/9/9 b S2rb4g4n4l18p 1"), kNoLimit};
  Solver solver(kTableBytes);
  const std::uint64_t first = solve_within(solver, problem).nodes;
  EXPECT_LT(solve_within(solver, problem).nodes, first);
  solver.forget();
  EXPECT_EQ(solve_within(solver, problem).nodes, first);
}

}  // namespace
}  // namespace tokin::mate
