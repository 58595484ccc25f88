#pragma once

#include <optional>
#include <string_view>

#include "engine/formats/record.h"
#include "player/opening_style.h"

// A game against Tokin. Its record holds all that is needed to go on with it.
namespace tokin::app {

// The game is then drawn.
constexpr int kMostSparringMoves = 1000;

struct Opponent {
  Color color;
  int level;
  player::OpeningStyle style;

  Color user() const { return tokin::opponent(color); }
};

// By KIF's name for it: 平手, 二枚落ち. Throws Error if that is unknown.
Position start_of_handicap(std::string_view name);

// Throws Error if the game is over before it starts.
GameRecord new_sparring_game(const Position& start, const Opponent& opponent, std::string_view user_name);
// Empty for any other game.
std::optional<Opponent> opponent_in(const GameRecord& record);
// Whether the header is one of those that describe the opponent.
bool describes_opponent(const Header& header);

// These are for the side to move, and throw Error if the rules do not allow them.
void add_move(GameRecord& record, Move move);
void resign(GameRecord& record);
void declare_win(GameRecord& record);

// Removes that side's last move and all after it, the result included. Throws Error if it has not moved.
void take_back(GameRecord& record, Color color);

// Up after a win, and down after two losses in a row. `earlier` is the last game that was finished before this one.
int next_level(const GameRecord& finished, const GameRecord* earlier);

}  // namespace tokin::app
