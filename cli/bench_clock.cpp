#include <future>
#include <nlohmann/json.hpp>

#include "book/openings.h"
#include "cli/backends.h"
#include "cli/commands.h"
#include "cli/shipped_files.h"
#include "cli/stopwatch.h"
#include "io/error.h"
#include "player/player.h"

namespace tokin::cli {
namespace {

struct TimedAnswer {
  player::Answer answer;
  double milliseconds;

  // A proof or a forced move needs no playout, but is answered long before the time is up.
  bool is_starved(int byoyomi) const {
    if (!answer.basis) return true;
    return answer.basis->nodes == 0 && !answer.basis->variations[0].score.is_mate && 2 * milliseconds > byoyomi;
  }
};

// A Player that is asked as by a GUI: the next request follows the answer at once, whatever is still being wound up.
class TimedPlayer {
 public:
  explicit TimedPlayer(const player::Options& options) : options_(options) { player_.prepare(options); }

  TimedAnswer ask(const player::Request& request) {
    std::future<player::Answer> answer = promise_.get_future();
    const Stopwatch stopwatch;
    player_.go(request, options_);
    TimedAnswer timed{answer.get(), 1000 * stopwatch.seconds()};
    if (!fault_.empty()) throw Error("{}", fault_);
    return timed;
  }

  std::string description() const { return player_.resources().evaluator().description(); }

 private:
  player::Options options_;
  std::promise<player::Answer> promise_;
  std::string fault_;
  player::Player player_{
      [](const nn::Settings& settings, const Notify&) { return load_evaluator(settings); },
      {.on_message = [this](const Message& message) { fault_ = message.text; },
       .on_answer = [this](const player::Answer& answer) { std::exchange(promise_, {}).set_value(answer); }}};
};

}  // namespace

void run_bench_clock(Arguments arguments) {
  CommandLine line(
      "bench clock",
      "Checks that a large tree does not cost the clock. The engine thinks long at the start of each game,\n"
      "and then plays both sides at a short byoyomi. A move is starved if it was searched without playouts.");
  int moves = 1000;
  int first_time = 8000;
  int byoyomi = 100;
  player::Options options;
  line.add("moves", moves, 1, 10'000'000, "How many moves to time.");
  line.add("first-time", first_time, 1, 86'400'000, "Milliseconds for each game's first move, which is not timed.");
  line.add("byoyomi", byoyomi, 1, 86'400'000, "Milliseconds for the other moves.");
  line.add_settings(options.network);
  line.add_settings(options.resources);
  line.add_settings(options.time);
  if (!line.parse(arguments)) return;

  const std::vector<Game> openings = book::read_openings(openings_file());
  TimedPlayer player(options);
  std::size_t games = 0;
  int timed_moves = 0;
  int late = 0;
  int starved = 0;
  double slowest = 0;
  while (timed_moves < moves) {
    Game game = openings[games++ % openings.size()];
    player::Answer answer = player.ask({.game = game, .milliseconds = first_time}).answer;
    while (timed_moves < moves && answer.kind == player::Answer::Kind::kMove) {
      game.play(answer.move);
      if (game.outcome()) break;
      const TimedAnswer timed = player.ask({.game = game, .clock = {.byoyomi = byoyomi}});
      answer = timed.answer;
      ++timed_moves;
      late += static_cast<int>(timed.milliseconds > byoyomi);
      starved += static_cast<int>(timed.is_starved(byoyomi));
      slowest = std::max(slowest, timed.milliseconds);
    }
  }
  line.print({{"evaluator", player.description()},
              {"games", games},
              {"moves", moves},
              {"late", late},
              {"starved", starved},
              {"slowest_ms", slowest}},
             fmt::format("{}\n{} moves of {} games at {} ms: {} late, {} starved; the slowest took {:.1f} ms\n",
                         player.description(), moves, games, byoyomi, late, starved, slowest));
}

}  // namespace tokin::cli
