#pragma once

#include <span>
#include <string>
#include <string_view>

#include "engine/rules/game.h"

// Positions, moves and games as USI writes them. The parsers throw Error with the place and the cause.
namespace tokin {

constexpr int kMaxGamePlies = 10'000;

// Board, side, hands and, optionally, the move number.
Position parse_sfen(std::string_view text);
std::string to_sfen(const Position& position);

// Reads the notation only; the move may be illegal.
Move parse_usi_move(std::string_view text);
Move parse_legal_move(const Position& position, std::string_view text);
std::string to_usi(Move move);
// Separated by spaces.
std::string to_usi(std::span<const Move> moves);
std::vector<std::string> usi_words(std::span<const Move> moves);

// "[position] startpos | [sfen] SFEN", then optionally "moves" and the moves.
Game parse_game(std::string_view text);
// What follows "position " in USI.
std::string to_usi(const Game& game);

}  // namespace tokin
