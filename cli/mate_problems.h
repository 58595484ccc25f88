#pragma once

#include <string>
#include <vector>

#include "engine/rules/game.h"

namespace tokin::cli {

struct MateProblem {
  MateProblem(const Game& game, std::string place);

  // The file and line; empty for --sfen.
  std::string source;
  Position position;
  // Where one more visit would end the game by repetition.
  std::vector<std::uint64_t> avoid;
};

// Of a KIF, KI2 or CSA file, a folder of such files, or a list of SFENs. Throws if one is broken, or there is none.
std::vector<MateProblem> read_mate_problems(const std::string& path);

}  // namespace tokin::cli
