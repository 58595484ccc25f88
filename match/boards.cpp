#include "match/boards.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <bit>
#include <set>
#include <thread>

#include "engine/formats/sfen.h"
#include "io/cores.h"
#include "io/files.h"
#include "match/game_runner.h"

namespace tokin::match {
namespace {

std::vector<Launch> launches_of(const Settings& settings) {
  std::vector<Launch> launches(settings.engines.size());
  for (int engine = 0; engine < std::ssize(launches); ++engine) launches[engine] = plan_launch(settings, engine);
  return launches;
}

}  // namespace

Boards::Boards(const Settings& settings) : settings_(settings), launches_(launches_of(settings)), pairings_(settings) {}

void Boards::resume(const Folder& folder, Pair pair, bool is_due, const std::function<void(const PlayedGame&)>& count) {
  const std::vector<int> saved = folder.saved_games(pair);
  for (const int index : saved) {
    const PlayedGame game = folder.load(pair, index);
    if (index < settings_.games && game.opening != to_usi(pairings_.opening_of(index))) {
      throw Error(
          "{} began with another opening than {} gives it; resume with the same --openings, or choose another --out",
          path_text(folder.game_path(pair, index)), path_text(settings_.openings));
    }
    count(game);
  }
  for (int index = 0; is_due && index < settings_.games; ++index) {
    if (!std::ranges::binary_search(saved, index)) unplayed_.push_back({pair, index});
  }
}

std::exception_ptr Boards::play(Folder& folder, const std::function<bool()>& interrupted,
                                const std::function<bool(const PlayedGame&)>& goes_on) {
  for (std::size_t engine = 0; engine < launches_.size(); ++engine) {
    const EngineProfile& stored = folder.profiles()[engine];
    if (!stored.name.empty()) launches_[engine].earlier_options = stored.options;
  }
  order_in_rounds();
  board_count_ = std::min(settings_.concurrency, games_left());
  const auto roll_call = [&] { call_the_roll(folder); };
  const auto board = [&] { play_games(folder, goes_on); };
  run_threads(1, roll_call, interrupted);
  run_threads(board_count_, board, interrupted);
  return failure_;
}

// Every pair plays a round before any plays the next, so that a tournament can be rated whenever it is stopped. Each
// round is as long as all before it, since a change of pairs costs the start of an engine.
void Boards::order_in_rounds() {
  std::ranges::stable_sort(unplayed_, {}, [&](const Fixture& fixture) {
    return std::bit_width(static_cast<unsigned>(fixture.index / (2 * settings_.concurrency)));
  });
}

void Boards::run_threads(int count, const std::function<void()>& work, const std::function<bool()>& interrupted) {
  running_threads_ = count;
  std::vector<std::jthread> threads(count);
  try {
    for (std::jthread& thread : threads) thread = std::jthread([&] { run_thread(work); });
  } catch (const std::system_error& error) {
    stop_.request_stop();
    throw Error("cannot start a thread for each of {} boards: {}", count, error.what());
  }
  std::unique_lock lock(mutex_);
  // A signal handler cannot notify a condition variable, so interrupts are polled.
  while (!thread_ended_.wait_for(lock, std::chrono::milliseconds(50), [&] { return running_threads_ == 0; })) {
    if (interrupted()) stop_.request_stop();
  }
}

void Boards::run_thread(const std::function<void()>& work) {
  std::exception_ptr failure;
  try {
    work();
  } catch (const Cancelled&) {
    spdlog::debug("an unfinished game was given up");
  } catch (const std::exception&) {
    failure = std::current_exception();
    stop_.request_stop();
  }
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = failure;
  --running_threads_;
  thread_ended_.notify_one();
}

EngineProcess Boards::process_of(int engine) const {
  return {launches_[engine], std::chrono::milliseconds(settings_.rules.ready_timeout), stop_.get_token()};
}

// An engine that cannot start, or has changed, should stop a tournament now, and not hours later when its turn comes.
void Boards::call_the_roll(Folder& folder) {
  std::set<int> engines;
  for (const Fixture& fixture : unplayed_) engines.insert(fixture.pair.begin(), fixture.pair.end());
  // The first game brings two.
  if (engines.size() <= 2) return;
  std::map<int, EngineProfile> profiles;
  for (const int engine : engines) {
    EngineProcess process = process_of(engine);
    process.prepare();
    profiles[engine] = process.profile();
    process.quit();
  }
  introduce(folder, std::move(profiles));
}

void Boards::play_games(Folder& folder, const std::function<bool(const PlayedGame&)>& goes_on) {
  // Never more than two, as each may take much memory.
  std::map<int, EngineProcess> seated;
  while (const std::optional<Fixture> fixture = take_game()) {
    const Pair pair = fixture->pair;
    for (auto& [engine, process] : seated) {
      if (engine != pair[0] && engine != pair[1]) process.quit();
    }
    std::erase_if(seated, [&](const auto& seat) { return seat.first != pair[0] && seat.first != pair[1]; });
    std::array<EngineProcess*, 2> engines{};
    for (const int side : {0, 1}) {
      if (!seated.contains(pair[side])) seated.emplace(pair[side], process_of(pair[side]));
      engines[side] = &seated.at(pair[side]);
      engines[side]->prepare();
    }
    introduce(folder, {{pair[0], engines[0]->profile()}, {pair[1], engines[1]->profile()}});

    PlayedGame game = play_game(fixture->index, pairings_.opening_of(fixture->index), settings_, engines);
    game.pair = pair;
    game.load = {.concurrent_games = board_count_, .cores = usable_cores()};
    for (const int side : {0, 1}) game.load.threads[side] = threads_allowed_by(engines[side]->profile().options);
    {
      const std::lock_guard lock(mutex_);
      folder.save(game);
      if (!goes_on(game)) stop_.request_stop();
    }
    for (const Color color : {kBlack, kWhite}) {
      engines[side_playing(color, game.index)]->game_over(points_for(color, game.result));
    }
  }
  for (auto& [engine, process] : seated) process.quit();
}

std::optional<Boards::Fixture> Boards::take_game() {
  const std::lock_guard lock(mutex_);
  if (unplayed_.empty() || stop_.stop_requested()) return std::nullopt;
  const Fixture fixture = unplayed_.front();
  unplayed_.pop_front();
  return fixture;
}

// The first call has all the engines that are to play.
void Boards::introduce(Folder& folder, std::map<int, EngineProfile> profiles) {
  const std::lock_guard lock(mutex_);
  for (const auto& [engine, profile] : profiles) folder.check_same_engine(engine, profile);
  if (std::exchange(is_introduced_, true)) return;
  for (auto& [engine, profile] : profiles) {
    if (!settings_.engines[engine].name.empty()) profile.name = settings_.engines[engine].name;
    for (const std::string& warning : profile.warnings) spdlog::warn("{}", warning);
  }
  if (settings_.engines.size() == 2 && profiles[0].name == profiles[1].name) {
    for (const int side : {0, 1}) profiles[side].name += fmt::format(" ({})", kSideNames[side]);
  }
  std::vector<std::string> players;
  players.reserve(profiles.size());
  for (const auto& [engine, profile] : profiles) {
    players.push_back(fmt::format("{} ({})", profile.name, settings_.engines[engine].limit.describe()));
  }
  spdlog::info("{}", fmt::join(players, players.size() == 2 ? " against " : ", "));
  folder.save_profiles(profiles);
}

}  // namespace tokin::match
