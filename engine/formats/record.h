#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/rules/game.h"

namespace tokin {

struct Candidate {
  Move move;
  std::uint32_t visits;

  bool operator==(const Candidate&) const = default;
};

struct RecordedMove {
  Move move;
  // From the mover's view, in the position before the move.
  std::optional<int> score;
  std::optional<int> milliseconds;
  // The line that the mover expected after this move.
  std::vector<Move> continuation;
  std::vector<Candidate> candidates;
  // False for a move that is replayed, but is not a training or test position.
  bool is_sample = true;
  // In both, each line ends in LF.
  std::string comment;
  std::string bookmarks;

  bool operator==(const RecordedMove&) const = default;
};

// A fact about a game, under KIF's name for it: 場所, 開始日時. One that only CSA names keeps its $.
struct Header {
  std::string key;
  std::string value;
};

struct Variation;

// A game in any format. Its moves are legal and its text is UTF-8. An hcpe or psv entry is a game of one move.
struct GameRecord {
  Position start;
  std::vector<RecordedMove> moves;
  // Empty for an unfinished game.
  std::optional<Outcome> outcome;
  // By colour.
  std::array<std::string, 2> names;
  std::array<std::optional<double>, 2> ratings;
  std::string event;
  std::vector<Header> headers;
  // Those before the first move.
  std::vector<std::string> comments;
  // The time and comment of the ending, which is no move.
  std::optional<int> ending_milliseconds;
  std::string ending_comment;
  // False where the format stores none, as hcpe.
  bool has_move_numbers = true;
  // What the reader corrected, guessed or left out, for the user to see.
  std::vector<std::string> warnings;
  // CSA tells comments for people from notes for programs. This is true if `comments` has one for people.
  bool has_introduction = false;
  // Those before the first move, and those of the ending.
  std::string first_bookmarks;
  std::string ending_bookmarks;
  // In KIF's order: each branches off the moves that lead to the end of the one before it, and the first off the game.
  std::vector<Variation> variations;

  // The side to move once `ply` moves have been played.
  Color mover_at(std::size_t ply) const { return ply % 2 == 0 ? start.mover() : opponent(start.mover()); }

  // A hash of the start and the moves. The trainer holds games out by its upper half, so it must not change.
  std::uint64_t key() const {
    constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15ULL;
    std::uint64_t hash = start.key() * kOdd;
    for (const RecordedMove& move : moves) hash = ((hash ^ hash >> 32) + move.move.bits()) * kOdd;
    return hash;
  }

  // Calls visit(position, move) with the position before each move.
  template <class Visit>
  void replay(Visit&& visit) const {
    Position position = start;
    for (const RecordedMove& move : moves) {
      visit(static_cast<const Position&>(position), move);
      position.play(move.move);
    }
  }

  Game game() const {
    Game played(start);
    for (const RecordedMove& move : moves) played.play(move.move);
    return played;
  }
};

// Another way that a game could have gone.
struct Variation {
  // How many moves, from the start of the game, come before its first.
  std::size_t ply = 0;
  // Starts from the position after those moves, and has no headers or variations of its own.
  GameRecord play;
  // Whether a word such as 投了 or 中断 closes it.
  bool has_ending = false;
  // Where it begins in its file.
  std::uint64_t line = 0;
};

}  // namespace tokin
