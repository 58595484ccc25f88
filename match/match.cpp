#include "match/match.h"

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "engine/formats/sfen.h"
#include "io/encoding.h"
#include "io/files.h"
#include "match/cores.h"
#include "match/game_runner.h"
#include "match/pairings.h"
#include "match/report.h"

namespace tokin::match {
namespace {

// Each board is a thread with its own two engines, and takes the next unplayed game when it is free.
class Match {
 public:
  explicit Match(const Settings& settings)
      : settings_(settings),
        launches_{plan_launch(settings, 0), plan_launch(settings, 1)},
        pairings_(settings),
        folder_(settings),
        standings_(settings) {
    for (int index = 0; index < settings.games; ++index) unplayed_.insert(unplayed_.end(), index);
    for (const int index : folder_.saved_games()) resume_with(folder_.load(index));
    if (const int games = standings_.scoreboard().total().games(); games != 0) {
      spdlog::info("resuming after {} game(s): {}", games, standings_.live_score());
      for (const int side : {0, 1}) launches_[side].earlier_options = folder_.profiles()[side].options;
    }
    board_count_ = std::min(settings.concurrency, static_cast<int>(unplayed_.size()));
  }

  Standings play(const std::function<bool()>& interrupted) {
    if (!standings_.is_decided()) run_boards(interrupted);
    if (standings_.scoreboard().total().games() != 0) folder_.save_report(report_page(settings_, folder_));
    if (failure_) std::rethrow_exception(failure_);
    standings_.set_profiles(folder_.profiles());
    return standings_;
  }

 private:
  void resume_with(const PlayedGame& game) {
    if (unplayed_.erase(game.index) != 0 && game.opening != to_usi(pairings_.opening_of(game.index))) {
      throw Error(
          "{} began with another opening than {} gives it; resume with the same --openings, or choose another --out",
          path_text(folder_.game_path(game.index)), path_text(settings_.openings));
    }
    standings_.add(game);
  }

  void run_boards(const std::function<bool()>& interrupted) {
    std::vector<std::jthread> boards(board_count_);
    try {
      for (std::jthread& board : boards) board = std::jthread([this] { run_board(); });
    } catch (const std::system_error& error) {
      stop_.request_stop();
      throw Error("cannot start a thread for each of {} boards: {}", boards.size(), error.what());
    }
    std::unique_lock lock(mutex_);
    // A signal handler cannot notify a condition variable, so interrupts are polled.
    while (
        !board_closed_.wait_for(lock, std::chrono::milliseconds(50), [&] { return closed_boards_ == boards.size(); })) {
      if (interrupted()) stop_.request_stop();
    }
  }

  void run_board() {
    std::exception_ptr failure;
    try {
      play_games();
    } catch (const Cancelled&) {
      spdlog::debug("an unfinished game was given up");
    } catch (const std::exception&) {
      failure = std::current_exception();
      stop_.request_stop();
    }
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = failure;
    ++closed_boards_;
    board_closed_.notify_one();
  }

  void play_games() {
    const std::chrono::milliseconds timeout(settings_.rules.ready_timeout);
    std::array engines = {EngineProcess(0, launches_[0], timeout, stop_.get_token()),
                          EngineProcess(1, launches_[1], timeout, stop_.get_token())};
    while (const std::optional<int> index = take_game()) {
      for (EngineProcess& engine : engines) engine.prepare();
      introduce({engines[0].profile(), engines[1].profile()});
      PlayedGame game = play_game(*index, pairings_.opening_of(*index), settings_, engines);
      game.load = {.concurrent_games = board_count_, .cores = usable_cores()};
      for (const int side : {0, 1}) game.load.threads[side] = threads_allowed_by(engines[side].profile().options);
      record(game);
      for (const Color color : {kBlack, kWhite}) {
        engines[side_playing(color, *index)].game_over(points_for(color, game.result));
      }
    }
    for (EngineProcess& engine : engines) engine.quit();
  }

  std::optional<int> take_game() {
    const std::lock_guard lock(mutex_);
    if (unplayed_.empty() || stop_.stop_requested()) return std::nullopt;
    return unplayed_.extract(unplayed_.begin()).value();
  }

  void introduce(std::array<EngineProfile, 2> profiles) {
    const std::lock_guard lock(mutex_);
    folder_.check_same_engines(profiles);
    if (std::exchange(is_introduced_, true)) return;
    for (const int side : {0, 1}) {
      if (!settings_.engines[side].name.empty()) profiles[side].name = to_utf8(settings_.engines[side].name);
      for (const std::string& warning : profiles[side].warnings) spdlog::warn("{}", warning);
    }
    if (profiles[0].name == profiles[1].name) {
      for (const int side : {0, 1}) profiles[side].name += fmt::format(" ({})", kSideNames[side]);
    }
    spdlog::info("{} ({}) against {} ({})", profiles[0].name, settings_.engines[0].limit.describe(), profiles[1].name,
                 settings_.engines[1].limit.describe());
    folder_.save_profiles(profiles);
  }

  void record(const PlayedGame& game) {
    const std::lock_guard lock(mutex_);
    folder_.save(game);
    standings_.add(game);
    const float points = game.points_of_first();
    spdlog::info("{}/{}: {} | game {} {} as {}: {}", standings_.scoreboard().total().games(), settings_.games,
                 standings_.live_score(), game.index + 1,
                 points == 1   ? "won"
                 : points == 0 ? "lost"
                               : "drawn",
                 color_name(measure::color_of_first(game.index)), game.reason);
    if (standings_.is_decided()) stop_.request_stop();
  }

  const Settings& settings_;
  std::array<Launch, 2> launches_;
  const Pairings pairings_;
  int board_count_ = 0;
  std::stop_source stop_;

  // Guards all that follows.
  std::mutex mutex_;
  MatchFolder folder_;
  Standings standings_;
  std::set<int> unplayed_;
  bool is_introduced_ = false;
  std::exception_ptr failure_;
  std::size_t closed_boards_ = 0;
  std::condition_variable board_closed_;
};

}  // namespace

Standings play_match(const Settings& settings, const std::function<bool()>& interrupted) {
  return Match(settings).play(interrupted);
}

}  // namespace tokin::match
