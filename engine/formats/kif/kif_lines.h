#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/formats/game_boundary.h"
#include "engine/formats/kif/japanese_notation.h"

// The kinds of line in KIF and KI2, and where one game ends and the next begins.
namespace tokin {

std::string with_ascii_spaces_and_colons(std::string text);

// A move with its number, or only a number, if what follows that is no move.
struct KifEntry {
  std::optional<int> number;
  std::optional<japanese::WrittenMove> move;
};

KifEntry take_kif_entry(std::string_view& text);

struct KifLine {
  enum Kind : std::uint8_t {
    kIgnored,
    kComment,
    kBookmark,
    kOtherHeader,
    // What comes before the moves:
    kSignature,  // #KIF, or a header that programs write first.
    kEvent,
    kName,
    kHandicap,
    kHand,
    kRank,
    kMover,
    kMovesBefore,
    kHeading,
    // And from there on:
    kMoves,
    kEnding,
    kVariation,
    kUnknown,
  };

  Kind kind;
  // What follows the key or the sign, or the first of the moves.
  std::string_view value;
  // Whose name, hand or turn it is.
  std::optional<Color> side;
  // The first of the moves, which is kept so that it is read only once.
  KifEntry first;
};

// `line` is trimmed, and has ASCII spaces and colons.
KifLine classify_kif_line(std::string_view line);

// A line of a file in the form that is parsed, and as the user wrote it, with any wide spaces and colons.
struct KifSourceLine : KifLine {
  std::string_view text;
  std::string_view written;
  std::uint64_t number;
};

// Follows the lines of one game.
class KifGameBoundary {
 public:
  // Takes the line as it is in the file, trimmed.
  LineOwner owner_of(std::string_view bytes);

 private:
  bool begins_next_game(const KifLine& line);

  // The latest kind of line from the heading on.
  std::optional<KifLine::Kind> stage_;
};

}  // namespace tokin
