#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/formats/kif/japanese_notation.h"

// The kinds of line in KIF and KI2, and where one game ends and the next begins.
namespace tokin {

std::string with_ascii_spaces_and_colons(std::string text);

struct KifLine {
  enum Kind : std::uint8_t {
    kIgnored,
    kComment,
    kOtherHeader,
    // What comes before the moves:
    kSignature,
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
  // What follows the key or the sign.
  std::string_view value;
  // Whose name, hand or turn it is.
  std::optional<Color> side;
};

// `line` is trimmed, and has ASCII spaces and colons.
KifLine classify_kif_line(std::string_view line);

// A move with its number, or only a number, if what follows that is no move.
struct KifEntry {
  std::optional<int> number;
  std::optional<japanese::WrittenMove> move;
};

KifEntry take_kif_entry(std::string_view& text);

// Follows the lines of one game.
class KifGameBoundary {
 public:
  // Takes the line as it is in the file, trimmed.
  bool begins_next_game(std::string_view bytes);

 private:
  // The latest kind of line from the heading on.
  std::optional<KifLine::Kind> stage_;
};

}  // namespace tokin
