#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/formats/score.h"
#include "engine/rules/move.h"
#include "player/clock_times.h"

// USI messages, in both directions. Each parser takes the whole line, command word included, and skips words that it
// does not know, as the protocol asks. Moves are read as notation only and may be illegal. Times are in milliseconds.
namespace tokin::usi {

using player::ClockTimes;

struct Go {
  ClockTimes clock;
  std::optional<std::int64_t> movetime;
  std::optional<std::int64_t> nodes;
  std::optional<std::int64_t> depth;
  bool infinite = false;
  bool ponder = false;
  // "go mate N" also sets `movetime`; "go mate infinite" and a bare "go mate" set `infinite`.
  bool mate = false;
  std::vector<Move> searchmoves;

  bool operator==(const Go&) const = default;
};

struct PonderHit {
  ClockTimes clock;

  bool operator==(const PonderHit&) const = default;
};

// From the mover's view.
struct Score {
  // What stands for the distance of "mate +" and "mate -".
  static constexpr int kUnknownMateDistance = 999;
  enum class Bound : std::uint8_t { kExact, kLower, kUpper };

  // Centipawns, or plies to mate: above 0 if the mover wins.
  int value = 0;
  bool is_mate = false;
  Bound bound = Bound::kExact;

  // As records store it: any mate is the winning score.
  int recorded() const { return !is_mate ? value : value > 0 ? kWinningScore : -kWinningScore; }
  bool operator==(const Score&) const = default;
};

struct Info {
  std::optional<std::int64_t> depth;
  std::optional<std::int64_t> seldepth;
  std::optional<std::int64_t> time;
  std::optional<std::int64_t> nodes;
  std::optional<std::int64_t> nps;
  std::optional<std::int64_t> hashfull;
  std::optional<std::int64_t> multipv;
  std::optional<Score> score;
  std::vector<Move> pv;
  // "info string". It is written as one line of ASCII, with '?' for other bytes.
  std::string text;

  bool operator==(const Info&) const = default;
};

struct BestMove {
  enum class Kind : std::uint8_t { kMove, kResign, kWin };

  Kind kind = Kind::kMove;
  Move move{};
  Move ponder{};

  bool operator==(const BestMove&) const = default;
};

struct Option {
  std::string name;
  // check, spin, combo, button, string or filename.
  std::string type;
  std::string default_value;
  std::optional<std::int64_t> min;
  std::optional<std::int64_t> max;
  std::vector<std::string> choices;

  bool operator==(const Option&) const = default;
};

struct SetOption {
  std::string name;
  // None for a button. "<empty>" is the empty string.
  std::optional<std::string> value;

  bool operator==(const SetOption&) const = default;
};

// Empty for a blank line.
std::string_view command_of(std::string_view line);

// These throw Error if a word that they know lacks its value.
Go parse_go(std::string_view line);
PonderHit parse_ponderhit(std::string_view line);
BestMove parse_bestmove(std::string_view line);
Option parse_option(std::string_view line);
SetOption parse_setoption(std::string_view line);
// An option as users write it: NAME=VALUE, or NAME for a button.
SetOption parse_assignment(std::string_view text);
// Never fails: engines put all sorts of things here, and what cannot be read is left out.
Info parse_info(std::string_view line);

// Without a line break.
std::string to_line(const Go& go);
std::string to_line(const PonderHit& hit);
std::string to_line(const Info& info);
std::string to_line(const BestMove& best);
std::string to_line(const Option& option);
std::string to_line(const SetOption& setting);

}  // namespace tokin::usi
