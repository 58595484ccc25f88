#include "review/assessor.h"

#include <cmath>

#include "engine/mate/dfpn.h"
#include "engine/rules/game_end.h"
#include "engine/rules/movegen.h"
#include "io/error.h"
#include "mcts/separate_searches.h"

namespace tokin::review {
namespace {

constexpr std::size_t kLongestLine = 9;

// With a new table each time, so that no answer depends on the ones before.
mate::Solution solve(const Game& game) {
  constexpr std::size_t kTableBytes = 1 << 20;
  constexpr std::uint64_t kNodes = 50'000;
  const std::vector<std::uint64_t> repeated = game.keys_on_last_repetition();
  return mate::Solver(kTableBytes).solve({game.position(), mate::kMaxMatePlies, repeated}, [](std::uint64_t nodes) {
    return nodes > kNodes;
  });
}

// The search's priors are flattened, and this undoes that.
std::vector<Move> natural_moves(const mcts::Node& root, float temperature) {
  constexpr float kLeastProbability = 0.05F;
  float total = 0;
  for (const mcts::Child& child : root.children()) total += std::pow(child.prior, temperature);
  std::vector<Move> moves;
  for (const mcts::Child& child : root.children()) {
    if (std::pow(child.prior, temperature) >= kLeastProbability * total) moves.push_back(child.move);
  }
  return moves;
}

// False if the rules have answered.
bool start_search(const Question& question, mcts::Settings settings, int playouts, mcts::Search& search) {
  const Game game = question.game();
  Assessment& answer = *question.answer = {};
  // Players may overlook a repetition or a declaration, and go on.
  const bool goes_on = !question.departure && question.ply < question.record->moves.size();
  if (const auto outcome = outcome_with_declaration(game, kNoMoveLimit); outcome && !goes_on) {
    answer.value = points_for(game.position().mover(), outcome->result);
    return false;
  }
  if (mate::Solution solution = solve(game); solution.conclusion == mate::Conclusion::kMate) {
    answer = {.value = 1, .line = std::move(solution.line), .is_mate = true};
    // Only the policy is wanted, which a search that saw the mate would not ask for.
    settings.leaf_mate_plies = settings.tree_mate_nodes = playouts = 0;
  }
  search.start(game, settings, {.playouts = playouts, .may_reuse_tree = false});
  return true;
}

void read_search(const mcts::Search& search, const mcts::Settings& settings, Assessment& answer) {
  if (const mcts::Node* root = search.tree().root()) {
    answer.natural_moves = natural_moves(*root, mcts::hundredths(settings.softmax_temperature));
  }
  if (answer.is_mate) return;
  const mcts::RootMove best = search.root_moves().front();
  answer.value = best.value;
  answer.line = search.line_after(best.move);
  answer.line.resize(std::min(answer.line.size(), kLongestLine));
}

}  // namespace

Game Question::game() const {
  Game played(record->start);
  for (const RecordedMove& move : std::span(record->moves).first(ply)) played.play(move.move);
  if (departure) played.play(departure);
  return played;
}

void assess(mcts::SearchPool& pool, const mcts::Settings& settings, int playouts, std::span<const Question> questions,
            const KeepGoing& keep_going) {
  if (questions.empty()) return;
  std::atomic<std::size_t> answered = 0;
  const auto start = [&](std::size_t index, mcts::Search& search) {
    const bool is_started = start_search(questions[index], settings, playouts, search);
    if (!is_started) ++answered;
    return is_started;
  };
  const auto read = [&](std::size_t index, const mcts::Search& search) {
    read_search(search, settings, *questions[index].answer);
    ++answered;
  };
  mcts::SeparateSearches{questions.size(), start, read}.run(pool, [&] {
    if (!keep_going(static_cast<double>(answered) / static_cast<double>(questions.size()))) pool.cancel();
  });
  if (answered < questions.size()) throw Error("interrupted");
}

bool spoils_mate(const Game& game, Move move) {
  Game checked = game;
  checked.play(move);
  const MoveList replies = legal_moves(checked.position());
  if (!checked.position().in_check()) return !replies.empty();
  return std::ranges::any_of(replies, [&](Move reply) {
    Game evaded = checked;
    evaded.play(reply);
    return solve(evaded).conclusion == mate::Conclusion::kNoMate;
  });
}

}  // namespace tokin::review
