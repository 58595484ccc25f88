#pragma once

#include <deque>
#include <mutex>

#include "csa/summary.h"
#include "player/player.h"

namespace tokin::csa {

// A Player that thinks on its turn and ponders on the opponent's, and leaves time for the line to the server.
class Thinker {
 public:
  // Loads the network; throws Error.
  Thinker(player::EvaluatorFactory factory, player::Options options, Notify notify);

  // Until end_game(), `on_answer` is called from another thread when take_answer() has one.
  void start_game(const Summary& summary, std::function<void()> on_answer);
  void end_game();

  // The time from sending a line to hearing the server's reply. The server's clock runs for that much longer than ours.
  void note_round_trip(std::chrono::steady_clock::duration time);

  void think(const Game& game, const player::ClockTimes& clock);
  // If the last answer named a reply.
  void ponder(Game game, const player::ClockTimes& clock);
  std::optional<player::Answer> take_answer();

 private:
  void cancel();
  void go(const player::Request& request);

  player::Options options_;
  std::deque<std::int64_t> round_trips_;
  std::function<void()> on_answer_;
  Move expected_reply_{};
  bool is_pondering_ = false;
  std::mutex mutex_;
  std::optional<player::Answer> answer_;
  // Last, as its thread answers until it is destroyed.
  player::Player player_;
};

}  // namespace tokin::csa
