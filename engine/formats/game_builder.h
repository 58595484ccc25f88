#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/formats/record.h"
#include "io/error.h"
#include "io/text.h"

namespace tokin {

// "12" or "12.345", times 1000.
std::optional<std::int64_t> parse_thousandths(std::string_view text);

std::optional<double> parse_rating(std::string_view text);

// Puts into that hand every piece of a set that is nowhere else.
void hand_over_the_rest(Setup& setup, Color color);

// Collects the moves and the ending of a text record, and lets the rules correct its result. An illegal move is held
// back: it is an error unless it turns out to be the foul that ended the game.
class GameBuilder {
 public:
  GameRecord record;

  // Calls action(), and puts the line's number in front of its warnings and of an Error.
  template <class Action>
  void at_line(std::uint64_t number, Action&& action) {
    line_ = number;
    try {
      action();
    } catch (const Error& error) {
      throw Error("{}", has_foul() ? foul_ : with_line(error.what()));
    }
  }
  std::uint64_t line() const { return line_; }

  void add_header(std::string_view key, std::string_view value);
  // These go to the latest move, or else to the first position or the ending.
  void add_comment(std::string_view text);
  void add_bookmark(std::string_view name);
  void warn(std::string_view text);

  void start(const Setup& setup) { start(Game(Position(setup))); }
  // With the moves that the game already has.
  void start(Game game);
  bool has_started() const { return has_started_; }
  const Game& game() const { return game_; }
  const Position& position() const { return game_.position(); }

  // `text` is the move as it was written. `type` and `to` are what it names, as an illegal move may be Move{}.
  void play(Move move, std::string_view text, PieceType type = kNoPieceType, Square to = kNoSquare);
  bool has_foul() const { return !foul_.empty(); }
  // Null before the first move and after a foul.
  RecordedMove* last_move() { return record.moves.empty() || has_foul() ? nullptr : &record.moves.back(); }

  // Only the first outcome counts. A game that was broken off has none.
  void end(std::optional<Outcome> outcome);
  // After an illegal move, any unknown word is taken to name that foul.
  void end_in_unknown_way(std::string_view text);
  bool has_ended() const { return has_ended_; }
  Outcome mover_loses(Ending ending) const { return {win_for(opponent(position().mover())), ending}; }
  Outcome mover_wins(Ending ending) const { return {win_for(position().mover()), ending}; }

  // A server's verdict replaces the outcome. It may rest on another rule for declarations, so they are not checked.
  GameRecord finish(std::optional<Outcome> server_verdict = std::nullopt);

 private:
  std::string with_line(std::string_view text) const;

  Game game_;
  bool has_started_ = false;
  bool has_ended_ = false;
  // 0 if no lines are read.
  std::uint64_t line_ = 0;
  // The error to give for the illegal move, unless it proves to be the foul that ended the game.
  std::string foul_;
  // Where the side that made it then has its king.
  Square king_after_foul_ = kNoSquare;
};

}  // namespace tokin
