#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/rules/position.h"

// Writes legal moves in Japanese. `previous` is the move that led to the position, or Move{}.
namespace tokin::japanese {

// 成香 is 杏 where there is room for one letter only.
std::string_view piece_letter(PieceType type);
// 一 to 十八.
std::string kanji_number(int number);

// "２二角成(88)".
std::string to_kif(const Position& position, Move move, Move previous);
// As in print: "▲５八金右", "△同　銀".
std::string to_ki2(const Position& position, Move move, Move previous);
std::vector<std::string> to_ki2(Position position, std::span<const Move> line, Move previous = Move{});

}  // namespace tokin::japanese
