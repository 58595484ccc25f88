#pragma once

#include <mutex>

#include "csa/round_trips.h"
#include "csa/summary.h"
#include "player/player.h"

namespace tokin::csa {

// A Player that thinks on its turn and ponders on the opponent's, and allows for the network's delay.
class Thinker {
 public:
  // Loads the network; throws Error.
  Thinker(player::EvaluatorFactory factory, player::Options options, Notify notify);

  // Until end_game(), `on_answer` is called from another thread when take_answer() has one.
  void start_game(const Summary& summary, std::function<void()> on_answer);
  void end_game();

  void note_round_trip(std::int64_t milliseconds) { round_trips_.add(milliseconds); }

  void think(const Game& game, const player::ClockTimes& clock);
  // Does nothing unless the last answer named an expected reply.
  void ponder(Game game, const player::ClockTimes& clock);
  std::optional<player::Answer> take_answer();

 private:
  void cancel();
  void go(const player::Request& request);

  player::Options options_;
  RoundTrips round_trips_;
  std::function<void()> on_answer_;
  Move expected_reply_{};
  bool is_pondering_ = false;
  std::mutex mutex_;
  std::optional<player::Answer> answer_;
  // Declared last, so that its thread ends before the members that it uses are destroyed.
  player::Player player_;
};

}  // namespace tokin::csa
