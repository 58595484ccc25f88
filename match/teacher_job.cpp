#include "match/teacher_job.h"

#include <memory>
#include <utility>

namespace tokin::match {
namespace {

class TeacherJobGame final : public TeacherGame {
 public:
  TeacherJobGame(selfplay::Job& job, selfplay::TrainingGame game) : job_(job), game_(std::move(game)) {}

  const Game& game() const override { return game_.game(); }
  bool is_over() const override { return game_.is_over(); }
  void play(Move move, std::optional<usi::Score> score, std::int64_t nodes) override {
    job_.play(game_, {.move = move,
                      .score = score ? score->recorded() : 0,
                      .is_sample = score.has_value(),
                      .is_proven_win = score && score->is_mate && score->value > 0,
                      .playouts = nodes});
  }
  void resign() override { game_.resign(); }
  void finish() override { job_.finish_game(game_); }

 private:
  selfplay::Job& job_;
  selfplay::TrainingGame game_;
};

}  // namespace

void generate_with_teacher(const Teacher& teacher, selfplay::Job& job, const std::function<bool()>& keep_going) {
  const auto start = [&job] {
    std::optional<selfplay::TrainingGame> game = job.start_game();
    return game ? std::make_unique<TeacherJobGame>(job, std::move(*game)) : nullptr;
  };
  TeacherPool(teacher).play({start, [&job] { return job.is_complete(); }},
                            [&] { return keep_going() && !job.is_out_of_time(); });
}

}  // namespace tokin::match
