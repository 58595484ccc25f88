#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/mate/dfpn.h"
#include "engine/rules/game.h"
#include "io/message.h"
#include "player/clock_times.h"

// What a Player is asked, and what it says.
namespace tokin::player {

// The first limit that is reached ends the search. With none at all, and no Const_Playout, it takes a second.
struct Request {
  // Empty for a position that could not be read. The answer is then to give up, as any move might be illegal.
  std::optional<Game> game = Game();
  ClockTimes clock;
  std::optional<std::int64_t> milliseconds;
  std::optional<std::int64_t> playouts;
  // Empty for all.
  std::vector<Move> only_moves;
  // The answer waits for stop().
  bool is_infinite = false;
  // The answer waits for stop() or ponder_hit(), and the clock starts then.
  bool is_pondering = false;
  // Asks for a mate by checks, within `milliseconds` if given, and not for a move.
  bool seeks_mate = false;
};

// From the mover's view.
struct Score {
  // Centipawns, or plies to mate: above 0 if the mover wins.
  int value = 0;
  bool is_mate = false;
};

struct Variation {
  Score score;
  // Empty if the game ends without another move.
  std::vector<Move> moves;
  // From 1, if MultiPV asks for more than one.
  std::optional<int> rank;
  // False for a book move that has none.
  bool has_score = true;
};

struct Progress {
  enum class Source : std::uint8_t { kRules, kBook, kSearch, kMateSolver };

  Source source = Source::kRules;
  // Best first. The mate solver has none.
  std::vector<Variation> variations;
  // Of a search or of the mate solver.
  std::int64_t milliseconds = 0;
  std::int64_t nodes = 0;
  // Positions that the network has computed for the search.
  std::int64_t evaluations = 0;
  // Of the memory that the tree may take.
  std::int64_t per_mille_full = 0;
};

struct Answer {
  enum class Kind : std::uint8_t { kMove, kResign, kDeclareWin };

  Kind kind = Kind::kMove;
  Move move{};
  // The reply to think about, if pondering is on and there is one.
  Move ponder{};
  // What the answer rests on. Empty if a failure left nothing.
  std::optional<Progress> basis;
};

// Called from any thread, one call at a time.
struct Listener {
  Notify on_message = [](const Message&) {};
  std::function<void(const Progress&)> on_progress = [](const Progress&) {};
  // Each request ends in one call of these two: of the second if it seeks a mate.
  std::function<void(const Answer&)> on_answer = [](const Answer&) {};
  std::function<void(const mate::Solution&)> on_mate = [](const mate::Solution&) {};
};

}  // namespace tokin::player
