#pragma once

#include <span>
#include <string>

#include "engine/formats/record.h"

// One game as text in UTF-8, with its headers and comments. The moves count from 1.
namespace tokin {

// Another way that a game could have gone.
struct Branch {
  // How many of the game's moves come first.
  std::size_t ply;
  std::vector<RecordedMove> moves;
};

// 先手 and 後手, or in a handicap game 下手 and 上手.
std::array<std::string_view, 2> japanese_side_names(const Position& start);

// `branches` are in the order of the game.
std::string to_kif(const GameRecord& record, std::span<const Branch> branches = {});
std::string to_ki2(const GameRecord& record);

// What a .kif or .ki2 file holds for that text: Shift_JIS, or where that would lose a letter, UTF-8 under a line that
// says so.
std::string in_kif_encoding(std::string_view text);

}  // namespace tokin
