#pragma once

#include <array>
#include <string>

#include "engine/formats/record.h"

// One game as text in UTF-8, with its headers, comments, bookmarks and variations. The moves count from 1.
namespace tokin {

// 先手 and 後手, or in a handicap game 下手 and 上手.
std::array<std::string_view, 2> japanese_side_names(const Position& start);

std::string to_kif(const GameRecord& record);
std::string to_ki2(const GameRecord& record);

// What a .kif or .ki2 file holds for that text: Shift_JIS, or where that would lose a letter, UTF-8 under a line that
// says so.
std::string in_kif_encoding(std::string_view text);

}  // namespace tokin
