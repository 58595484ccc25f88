#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "match/folder.h"
#include "match/pairings.h"

namespace tokin::match {

// Plays the games that a match or a tournament lacks. Each board is a thread with two engines of its own, and takes the
// next game when it is free.
class Boards {
 public:
  // Finds the programs and reads the openings, so that a mistake in them shows before any folder is made.
  explicit Boards(const Settings& settings);

  // Hands each saved game of the pair to `count`. If the pair `is_due`, the games that it lacks are to be played.
  void resume(const Folder& folder, Pair pair, bool is_due, const std::function<void(const PlayedGame&)>& count);
  int games_left() const { return static_cast<int>(unplayed_.size()); }

  // Saves each game as it ends, and hands it to `goes_on`, one at a time. Once that returns false, `interrupted`
  // returns true or something fails, the games in progress are given up. Returns the failure, if any, so that the games
  // so far can be reported before it is thrown.
  [[nodiscard]] std::exception_ptr play(Folder& folder, const std::function<bool()>& interrupted,
                                        const std::function<bool(const PlayedGame&)>& goes_on);

 private:
  struct Fixture {
    Pair pair;
    int index;
  };

  void order_in_rounds();
  void run_threads(int count, const std::function<void()>& work, const std::function<bool()>& interrupted);
  void run_thread(const std::function<void()>& work);
  EngineProcess process_of(int engine) const;
  void call_the_roll(Folder& folder);
  void play_games(Folder& folder, const std::function<bool(const PlayedGame&)>& goes_on);
  std::optional<Fixture> take_game();
  void introduce(Folder& folder, std::map<int, EngineProfile> profiles);

  const Settings& settings_;
  // By engine.
  std::vector<Launch> launches_;
  const Pairings pairings_;
  int board_count_ = 0;
  std::stop_source stop_;

  // Guards all that follows, and the folder.
  std::mutex mutex_;
  std::deque<Fixture> unplayed_;
  bool is_introduced_ = false;
  std::exception_ptr failure_;
  int running_threads_ = 0;
  std::condition_variable thread_ended_;
};

}  // namespace tokin::match
