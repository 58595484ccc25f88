#include "review/assessor.h"

#include <cmath>

#include "engine/mate/dfpn.h"
#include "engine/rules/movegen.h"
#include "io/error.h"
#include "selfplay/game_end.h"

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

struct Work {
  const mcts::Settings& settings;
  int playouts;
  std::span<const Question> questions;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> answered = 0;
};

class AssessmentTask final : public selfplay::Task {
 public:
  explicit AssessmentTask(Work& work) : work_(work) {}

  bool advance(mcts::Search& search) override {
    if (answer_ != nullptr) read(search);
    for (std::size_t index = 0; (index = work_.next++) < work_.questions.size(); ++work_.answered) {
      if (start(work_.questions[index], search)) return true;
    }
    return false;
  }

 private:
  // False if the rules have answered.
  bool start(const Question& question, mcts::Search& search) {
    const Game game = question.game();
    answer_ = &(*question.answer = {});
    // Players may overlook a repetition or a declaration, and go on.
    const bool goes_on = !question.departure && question.ply < question.record->moves.size();
    if (const auto outcome = selfplay::outcome_with_declaration(game, kNoMoveLimit); outcome && !goes_on) {
      answer_->value = points_for(game.position().mover(), outcome->result);
      return false;
    }
    mcts::Settings settings = work_.settings;
    mcts::Limits limits{.playouts = work_.playouts, .may_reuse_tree = false};
    if (mate::Solution solution = solve(game); solution.conclusion == mate::Conclusion::kMate) {
      *answer_ = {.value = 1, .line = std::move(solution.line), .is_mate = true};
      // Only the policy is wanted, which a search that saw the mate would not ask for.
      settings.leaf_mate_plies = settings.tree_mate_nodes = 0;
      limits.playouts = 0;
    }
    search.start(game, settings, limits);
    return true;
  }

  void read(const mcts::Search& search) {
    if (const mcts::Node* root = search.tree().root()) {
      answer_->natural_moves = natural_moves(*root, mcts::hundredths(work_.settings.softmax_temperature));
    }
    if (!answer_->is_mate) {
      const mcts::RootMove best = search.root_moves().front();
      answer_->value = best.value;
      answer_->line = search.line_after(best.move);
      answer_->line.resize(std::min(answer_->line.size(), kLongestLine));
    }
    ++work_.answered;
  }

  Work& work_;
  Assessment* answer_ = nullptr;
};

}  // namespace

Game Question::game() const {
  Game played(record->start);
  for (const RecordedMove& move : std::span(record->moves).first(ply)) played.play(move.move);
  if (departure) played.play(departure);
  return played;
}

void assess(selfplay::SearchPool& pool, const mcts::Settings& settings, int playouts,
            std::span<const Question> questions, const KeepGoing& keep_going) {
  if (questions.empty()) return;
  Work work{settings, playouts, questions};
  pool.run([&] { return std::make_unique<AssessmentTask>(work); }, std::ssize(questions),
           [&] {
             if (!keep_going(static_cast<double>(work.answered) / static_cast<double>(questions.size()))) pool.cancel();
           });
  if (work.answered < questions.size()) throw Error("interrupted");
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
