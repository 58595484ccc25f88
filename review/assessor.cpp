#include "review/assessor.h"

#include <cmath>

#include "engine/rules/game_end.h"
#include "io/error.h"
#include "mcts/separate_searches.h"

namespace tokin::review {
namespace {

constexpr std::size_t kLongestLine = 9;

// The priors have been through the softmax temperature. Their power by it gives the network's own probabilities again.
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

// Returns false if the question is answered without a search.
bool start_search(const Question& question, mcts::Settings settings, int playouts, mcts::Search& search) {
  const Game game = question.game();
  Assessment& answer = *question.answer = {};
  if (question.asks_if_mated) {
    if (auto line = find_line_to_being_mated(game)) answer = {.value = 0, .line = std::move(*line), .is_lost = true};
    return false;
  }
  // Players may overlook a repetition or a declaration, and go on.
  const bool goes_on = !question.departure && question.ply < question.record->moves.size();
  if (const auto outcome = outcome_with_declaration(game, kNoMoveLimit); outcome && !goes_on) {
    answer.value = points_for(game.position().mover(), outcome->result);
    return false;
  }
  mate::Solution solution = find_mate(game, question.mate_effort);
  answer.has_no_mate = solution.conclusion == mate::Conclusion::kNoMate;
  if (solution.conclusion == mate::Conclusion::kMate) {
    answer = {.value = 1, .line = std::move(solution.line), .is_mate = true};
    // The search is needed only for the policy. If it saw the mate, it would end before it asked the network.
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
  answer.is_lost = best.verdict.proves(mcts::Verdict::kLoss);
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

}  // namespace tokin::review
