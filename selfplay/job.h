#pragma once

#include <atomic>
#include <mutex>

#include "io/stopwatch.h"
#include "selfplay/job_file.h"
#include "selfplay/training_game.h"

namespace tokin::selfplay {

// 0 is no limit. Games and positions count those that the file already has.
struct Quota {
  std::int64_t games = 0;
  std::int64_t positions = 0;
  double seconds = 0;
};

// One self-play job: hands out games until those under way should reach a limit, and stores the finished ones.
// Thread-safe.
class Job {
 public:
  // `file` is null to store nothing. `games_per_append` are gathered in memory first.
  Job(const Settings& settings, std::vector<Game> openings, int shard, const Quota& quota, JobFile* file,
      int games_per_append);

  // Empty when the games under way are expected to reach a limit. The game may be a restart of `earlier`.
  std::optional<TrainingGame> start_game(const TrainingGame* earlier = nullptr);
  void play(TrainingGame& game, SearchResult result);
  void finish_game(const TrainingGame& game);
  // Stores the finished games that are still in memory.
  void flush();

  bool is_complete() const;
  bool is_out_of_time() const { return quota_.seconds > 0 && seconds() >= quota_.seconds; }
  // The progress towards the nearest limit, from 0 to 1.
  double fraction() const;
  // Finished games, earlier runs included.
  Tally tally() const;
  std::int64_t games_under_way() const;
  // Only those of this run, unfinished games included.
  std::int64_t positions_made() const { return positions_made_; }
  double seconds() const { return stopwatch_.seconds(); }
  const Settings& settings() const { return settings_; }

 private:
  struct Pending {
    std::string bytes;
    Tally tally;
    std::uint64_t next_game = 0;
  };

  bool has_room_for_a_game() const;
  void store(Pending pending);

  Settings settings_;
  std::vector<Game> openings_;
  int shard_;
  Quota quota_;
  int games_per_append_;
  Stopwatch stopwatch_;
  std::atomic<std::int64_t> positions_made_ = 0;
  std::atomic<std::int64_t> moves_made_ = 0;

  mutable std::mutex mutex_;
  Tally tally_;
  std::uint64_t next_game_ = 0;
  std::int64_t games_under_way_ = 0;
  std::int64_t moves_finished_ = 0;
  int empty_games_in_a_row_ = 0;
  Pending pending_;

  std::mutex file_mutex_;
  JobFile* file_;
};

}  // namespace tokin::selfplay
