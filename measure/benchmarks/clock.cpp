#include "measure/benchmarks/clock.h"

#include <algorithm>
#include <future>
#include <optional>
#include <utility>

#include "io/error.h"
#include "io/stopwatch.h"

namespace tokin::measure {
namespace {

struct TimedAnswer {
  player::Answer answer;
  double milliseconds;

  // A proven or forced move has no playouts either, but is answered long before the time is up.
  bool is_starved(int byoyomi) const {
    if (!answer.basis) return true;
    return answer.basis->nodes == 0 && !answer.basis->variations[0].score.is_mate && 2 * milliseconds > byoyomi;
  }
};

// As under a GUI, the next request follows the answer at once, without waiting for the search's threads to end.
class TimedPlayer {
 public:
  TimedPlayer(const player::Options& options, const player::EvaluatorFactory& factory)
      : options_(options),
        player_(
            factory,
            {.on_message = [this](const Message& message) { fault_ = message; },
             .on_answer = [this](const player::Answer& answer) { std::exchange(promise_, {}).set_value(answer); }}) {
    player_.prepare(options);
  }

  TimedAnswer ask(const player::Request& request) {
    std::future<player::Answer> answer = promise_.get_future();
    const Stopwatch stopwatch;
    player_.go(request, options_);
    TimedAnswer timed{answer.get(), 1000 * stopwatch.seconds()};
    if (fault_) throw Error(Remedy{fault_->remedy}, "{}", fault_->text);
    return timed;
  }

  std::string description() const { return player_.resources().evaluator().description(); }

 private:
  player::Options options_;
  std::promise<player::Answer> promise_;
  std::optional<Message> fault_;
  player::Player player_;
};

}  // namespace

ClockReport measure_clock(const ClockTrial& trial, std::span<const Game> openings, const player::Options& options,
                          const player::EvaluatorFactory& factory) {
  TimedPlayer player(options, factory);
  ClockReport report{player.description()};
  for (int timed_moves = 0; timed_moves < trial.moves;) {
    Game game = openings[report.games++ % openings.size()];
    player::Answer answer = player.ask({.game = game, .milliseconds = trial.first_time}).answer;
    while (timed_moves < trial.moves && answer.kind == player::Answer::Kind::kMove) {
      game.play(answer.move);
      if (game.outcome()) break;
      const TimedAnswer timed = player.ask({.game = game, .clock = {.byoyomi = trial.byoyomi}});
      answer = timed.answer;
      ++timed_moves;
      report.late += static_cast<int>(timed.milliseconds > trial.byoyomi);
      report.starved += static_cast<int>(timed.is_starved(trial.byoyomi));
      report.slowest_milliseconds = std::max(report.slowest_milliseconds, timed.milliseconds);
    }
  }
  return report;
}

}  // namespace tokin::measure
