#pragma once

#include <future>
#include <mutex>

#include "app/json.h"
#include "app/shared_network.h"
#include "app/sparring.h"
#include "player/player.h"

namespace tokin::app {

// A Player that any thread may ask, and that answers before it returns.
class BlockingPlayer {
 public:
  // What a question does to one that is under way.
  enum class Manner : std::uint8_t { kWaits, kInterrupts };

  // Loads the network. Throws Error.
  BlockingPlayer(player::EvaluatorFactory factory, const player::Options& options, Notify notify, Manner manner);

  // Throws Error if the search has failed.
  player::Answer ask(player::Request request, const player::Options& options);

 private:
  Manner manner_;
  std::mutex mutex_;
  std::promise<player::Answer> answer_;
  player::Player player_;
};

// A position's value for the side to move, and the best play from it.
struct Outlook {
  double value = 0.5;
  std::vector<Move> line;
};

// All the searches for which the user waits. For any thread.
class Thinker {
 public:
  Thinker(SharedNetwork& network, const nn::Settings& settings, const Notify& notify);

  player::Answer reply(const Game& game, const Opponent& opponent);
  Outlook outlook(const Game& game, int playouts);
  // The best lines after a short search, which goes on from the last if that was of the same position. The first of a
  // position is the shortest, so that the user soon sees a value.
  Json best_lines(const Game& game, bool is_first);

 private:
  SharedNetwork& network_;
  player::Options options_;
  BlockingPlayer opponent_;
  BlockingPlayer analyst_;
};

}  // namespace tokin::app
