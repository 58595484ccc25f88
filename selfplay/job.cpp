#include "selfplay/job.h"

#include <utility>

#include "engine/formats/training/training_records.h"
#include "io/error.h"

namespace tokin::selfplay {

Job::Job(const Settings& settings, std::vector<Game> openings, int shard, const Quota& quota, JobFile* file,
         int games_per_append)
    : settings_(settings),
      openings_(std::move(openings)),
      shard_(shard),
      quota_(quota),
      games_per_append_(games_per_append),
      file_(file) {
  if (file == nullptr) return;
  tally_ = file->state().tally;
  next_game_ = file->state().next_game;
}

bool Job::has_room_for_a_game() const {
  if (quota_.games > 0 && tally_.games + games_under_way_ >= quota_.games) return false;
  // Short games finish first, so the mean so far is too low for a while.
  constexpr std::int64_t kUsualMoves = 80;
  const std::int64_t positions_per_game = std::max({std::int64_t{1}, kUsualMoves * settings_.full_share / 100,
                                                    tally_.positions / std::max<std::int64_t>(1, tally_.games)});
  if (quota_.positions > 0 && tally_.positions + games_under_way_ * positions_per_game >= quota_.positions)
    return false;
  if (quota_.seconds == 0) return true;
  // On average the games under way are half done, so they need as many more moves as they have made.
  const auto made = static_cast<double>(moves_made_);
  const double to_come = made - static_cast<double>(moves_finished_);
  return seconds() * (1 + to_come / std::max(1.0, made)) < quota_.seconds;
}

std::optional<TrainingGame> Job::start_game(const TrainingGame* earlier) {
  constexpr int kMostEmptyGames = 1000;
  while (true) {
    std::unique_lock lock(mutex_);
    if (!has_room_for_a_game()) return std::nullopt;
    TrainingGame game(settings_, openings_, shard_, next_game_++, earlier);
    if (!game.is_over()) {
      ++games_under_way_;
      empty_games_in_a_row_ = 0;
      return game;
    }
    if (++empty_games_in_a_row_ >= kMostEmptyGames) throw Error("the games end before they start; raise --max-moves");
  }
}

void Job::play(TrainingGame& game, SearchResult result) {
  ++moves_made_;
  positions_made_ += static_cast<int>(result.is_sample);
  game.play(std::move(result));
}

void Job::finish_game(const TrainingGame& game) {
  std::string bytes;
  append_hcpe3(bytes, game.record());
  std::unique_lock lock(mutex_);
  --games_under_way_;
  // A game has no moves if a teacher resigned at once.
  if (bytes.empty()) return;
  moves_finished_ += game.tally().moves;
  tally_ += game.tally();
  pending_.bytes += bytes;
  pending_.tally += game.tally();
  pending_.next_game = next_game_;
  if (pending_.tally.games < games_per_append_) return;
  Pending full = std::exchange(pending_, {});
  lock.unlock();
  store(std::move(full));
}

void Job::flush() {
  std::unique_lock lock(mutex_);
  Pending rest = std::exchange(pending_, {});
  lock.unlock();
  store(std::move(rest));
}

void Job::store(Pending pending) {
  if (file_ == nullptr || pending.bytes.empty()) return;
  const std::string packed = file_->pack(std::move(pending.bytes));
  const std::scoped_lock lock(file_mutex_);
  file_->append(packed, pending.tally, pending.next_game);
}

bool Job::is_complete() const {
  const std::scoped_lock lock(mutex_);
  return games_under_way_ == 0 && !has_room_for_a_game();
}

double Job::fraction() const {
  const Tally done = tally();
  const auto share = [](auto part, auto whole) { return whole > 0 ? 1.0 * part / whole : 0; };
  return std::min(1.0, std::max({share(done.games, quota_.games), share(done.positions, quota_.positions),
                                 share(seconds(), quota_.seconds)}));
}

std::int64_t Job::games_under_way() const {
  const std::scoped_lock lock(mutex_);
  return games_under_way_;
}

Tally Job::tally() const {
  const std::scoped_lock lock(mutex_);
  return tally_;
}

}  // namespace tokin::selfplay
