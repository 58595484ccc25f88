#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/formats/record.h"

namespace tokin::app {

constexpr std::size_t kMostPastedGames = 200;

struct PastedGames {
  // A position alone is a game without moves.
  std::vector<GameRecord> records;
  // What was skipped, corrected or left out, each with its line.
  std::vector<std::string> warnings;
};

// Reads KIF, KI2, CSA, USI or SFEN, whichever the text is in. Throws Error if it has no usable game, or too many.
PastedGames read_pasted_games(std::string_view bytes);

}  // namespace tokin::app
