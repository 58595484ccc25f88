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

// Removes the prefix if it is there.
inline bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Collects the moves of a text record. An illegal move is held back: it is an error unless it turns out to be the foul
// that ended the game.
class GameBuilder {
 public:
  GameRecord record;

  // Calls read(line) for each trimmed line that is not empty, and puts the line's number in front of an Error.
  template <class Read>
  void read_lines(std::string_view text, std::uint64_t first_line, Read&& read) {
    for (line_ = first_line - 1; !text.empty();) {
      ++line_;
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(text.size(), line.size() + 1));
      if (const std::string_view content = trimmed(line); !content.empty()) at_latest_line([&] { read(content); });
    }
  }

  template <class Action>
  void at_latest_line(Action&& action) {
    try {
      action();
    } catch (const Error& error) {
      if (has_foul()) throw Error("{}", foul_);
      throw Error("line {}: {}", line_, error.what());
    }
  }

  void add_comment(std::string_view text);

  void start(const Setup& setup);
  bool has_started() const { return has_started_; }
  const Position& position() const { return position_; }

  // `text` is the move as it was written.
  void play(Move move, std::string_view text);
  bool has_foul() const { return !foul_.empty(); }
  // Null before the first move and after a foul.
  RecordedMove* last_move() { return record.moves.empty() || has_foul() ? nullptr : &record.moves.back(); }

  Outcome mover_loses(Ending ending) const { return {win_for(opponent(position_.mover())), ending}; }
  Outcome mover_wins(Ending ending) const { return {win_for(position_.mover()), ending}; }

  GameRecord finish();

 private:
  Position position_;
  bool has_started_ = false;
  std::uint64_t line_ = 0;
  // The error that the illegal move would be.
  std::string foul_;
};

}  // namespace tokin
