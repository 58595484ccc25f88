#include "match/teacher_labeller.h"

#include "engine/formats/score.h"
#include "engine/rules/declaration.h"

namespace tokin::match {
namespace {

// Some positions that the teacher takes for one game, which spares it clearing its hash table for each.
class TeacherQuiz final : public TeacherGame {
 public:
  TeacherQuiz(std::span<selfplay::LabelledPosition> positions, std::function<void()> on_answer)
      : left_(positions), on_answer_(std::move(on_answer)), game_(positions[0].position) {}

  const Game& game() const override { return game_; }
  bool is_over() const override { return left_.empty(); }
  void play(Move move, std::optional<usi::Score> score, std::int64_t /*nodes*/) override {
    left_[0].move = move;
    answer(score ? std::optional(score->recorded()) : std::nullopt);
  }
  void resign() override { answer(can_declare_win(game_.position()) ? kWinningScore : -kWinningScore); }
  void finish() override {}

 private:
  void answer(std::optional<int> score) {
    left_[0].score = score;
    left_ = left_.subspan(1);
    if (!left_.empty()) game_ = Game(left_[0].position);
    on_answer_();
  }

  std::span<selfplay::LabelledPosition> left_;
  std::function<void()> on_answer_;
  Game game_;
};

class TeacherLabeller final : public selfplay::Labeller {
 public:
  explicit TeacherLabeller(const Teacher& teacher) : pool_(teacher) {}

  std::size_t block_size() const override { return kLongestQuiz * kQuizzesForEachCopy * pool_.size(); }

  void label(std::span<selfplay::LabelledPosition> positions, const std::stop_token& stop) override {
    const std::size_t length =
        std::clamp<std::size_t>(positions.size() / (kQuizzesForEachCopy * pool_.size()), 1, kLongestQuiz);
    std::atomic<std::size_t> next = 0;
    const auto start = [&]() -> std::unique_ptr<TeacherGame> {
      const std::size_t first = next.fetch_add(length);
      if (first >= positions.size()) return nullptr;
      return std::make_unique<TeacherQuiz>(positions.subspan(first, std::min(length, positions.size() - first)),
                                           [this] { count_labelled(1); });
    };
    pool_.play({start, [&] { return next >= positions.size(); }}, [&] { return !stop.stop_requested(); });
  }

 private:
  static constexpr std::size_t kLongestQuiz = 64;
  // At the end of a block the copies wait for the slowest.
  static constexpr std::size_t kQuizzesForEachCopy = 8;

  TeacherPool pool_;
};

}  // namespace

std::unique_ptr<selfplay::Labeller> make_teacher_labeller(const Teacher& teacher) {
  return std::make_unique<TeacherLabeller>(teacher);
}

}  // namespace tokin::match
