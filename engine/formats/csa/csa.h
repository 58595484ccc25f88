#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/formats/game_boundary.h"
#include "engine/formats/record.h"

namespace tokin {

// One game as CSA 3.0 in UTF-8, with its headers and comments, and floodgate's ratings, scores and summary line.
std::string to_csa(const GameRecord& record);

// "+7776FU". The move is legal.
std::string to_csa(const Position& position, Move move);
// Empty if the text is not a move at all; Move{}, which is never legal, if it names the wrong side or piece.
std::optional<Move> parse_csa_move(const Position& position, std::string_view text);
// Floodgate's "52 -3334FU +2726FU", from Black's view, for a move that has a score. `position` is the one after it.
std::string to_csa_score(Position position, const RecordedMove& move);

// One game in CSA 1 to 3.0, or as Shogi Wars and 81Dojo vary it. An Error names the line, counting from `first_line`.
GameRecord parse_csa(std::string_view text, std::uint64_t first_line = 1);

// Follows the lines of one game, for files that were joined without a separator.
class CsaGameBoundary {
 public:
  LineOwner owner_of(std::string_view line);

 private:
  bool has_position_ = false;
  bool has_moves_ = false;
  bool has_ending_ = false;
  bool has_site_verdict_ = false;
};

}  // namespace tokin
