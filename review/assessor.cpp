#include "review/assessor.h"

#include <cmath>
#include <mutex>
#include <utility>

#include "engine/rules/game_end.h"
#include "engine/rules/movegen.h"
#include "mcts/separate_searches.h"

namespace tokin::review {
namespace {

// The priors have been through the softmax temperature. Their power by it gives the network's own probabilities again.
std::vector<Move> natural_moves(const mcts::Node& root, float temperature) {
  constexpr float kLeastProbability = 0.05F;
  // In a flat policy even the likeliest move may have less.
  constexpr float kLeastShareOfLikeliest = 0.25F;
  const auto weight = [&](const mcts::Child& child) { return std::pow(child.prior, temperature); };
  float total = 0;
  float largest = 0;
  for (const mcts::Child& child : root.children()) {
    total += weight(child);
    largest = std::max(largest, weight(child));
  }
  const float least = std::min(kLeastProbability * total, kLeastShareOfLikeliest * largest);
  std::vector<Move> moves;
  for (const mcts::Child& child : root.children()) {
    if (weight(child) >= least) moves.push_back(child.move);
  }
  return moves;
}

std::vector<Move> moves_as_good_as_first(const std::vector<mcts::RootMove>& root_moves, float first_value) {
  // The value of a move with fewer of the best one's visits is too uncertain.
  constexpr double kLeastShareOfVisits = 0.2;
  const mcts::RootMove& best = root_moves.front();
  std::vector<Move> moves;
  for (const mcts::RootMove& other : root_moves) {
    if (other.visits > kLeastShareOfVisits * best.visits &&
        loss_of(best.value, other.value, first_value) < kNegligibleLoss) {
      moves.push_back(other.move);
    }
  }
  return moves;
}

// Returns false if the question is answered without a search.
bool start_search(const Question& question, mcts::Settings settings, mcts::Search& search, Assessment& answer) {
  const Game game = question.game();
  mcts::Limits limits = {.playouts = question.playouts, .may_reuse_tree = false};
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
  if (!question.excluded.empty()) {
    for (const Move move : legal_moves(game.position())) {
      if (std::ranges::count(question.excluded, move) == 0) limits.only_moves.push_back(move);
    }
    if (limits.only_moves.empty()) {
      answer = {.value = 0, .is_lost = true};
      return false;
    }
  } else if (mate::Solution solution = find_mate(game, question.mate_effort);
             solution.conclusion == mate::Conclusion::kMate) {
    answer = {.value = 1, .line = std::move(solution.line), .is_mate = true};
    // The search is needed only for the policy. If it saw the mate, it would end before it asked the network.
    settings.leaf_mate_plies = settings.tree_mate_nodes = 0;
    limits.playouts = 0;
  } else {
    answer.has_no_mate = solution.conclusion == mate::Conclusion::kNoMate;
  }
  search.start(game, settings, limits);
  return true;
}

void read_search(const Question& question, const mcts::Search& search, const mcts::Settings& settings,
                 Assessment& answer) {
  if (const mcts::Node* root = search.graph().root()) {
    answer.natural_moves = natural_moves(*root, mcts::hundredths(settings.softmax_temperature));
  }
  if (answer.is_mate) return;
  const std::vector<mcts::RootMove> root_moves = search.root_moves();
  const mcts::RootMove& best = root_moves.front();
  answer.good_moves = moves_as_good_as_first(root_moves, question.first_value);
  answer.value = best.value;
  for (const mcts::RootMove& move : root_moves) {
    if (move.visits > 0 && std::ranges::count(answer.natural_moves, move.move) > 0)
      answer.natural_value = std::max(answer.natural_value, move.value);
  }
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

bool assess(mcts::SearchPool& pool, const mcts::Settings& settings, std::span<const Question> questions,
            const KeepGoing& keep_going) {
  if (questions.empty()) return true;
  std::vector<Assessment> answers(questions.size());
  std::mutex mutex;
  std::vector<std::size_t> arrived;
  const auto finish = [&](std::size_t index) {
    answers[index].is_known = true;
    const std::scoped_lock lock(mutex);
    arrived.push_back(index);
  };
  const auto start = [&](std::size_t index, mcts::Search& search) {
    const bool is_started = start_search(questions[index], settings, search, answers[index]);
    if (!is_started) finish(index);
    return is_started;
  };
  const auto read = [&](std::size_t index, const mcts::Search& search) {
    read_search(questions[index], search, settings, answers[index]);
    finish(index);
  };
  std::size_t delivered = 0;
  bool is_stopped = false;
  const auto deliver = [&] {
    {
      const std::scoped_lock lock(mutex);
      for (; delivered < arrived.size(); ++delivered) {
        *questions[arrived[delivered]].answer = std::move(answers[arrived[delivered]]);
      }
    }
    is_stopped = is_stopped || !keep_going(static_cast<double>(delivered) / static_cast<double>(questions.size()));
  };
  mcts::SeparateSearches{questions.size(), start, read}.run(pool, [&] {
    deliver();
    if (is_stopped) pool.cancel();
  });
  deliver();
  return !is_stopped && delivered == questions.size();
}

}  // namespace tokin::review
