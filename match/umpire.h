#pragma once

#include "match/contestant.h"
#include "match/played_game.h"

namespace tokin::match {

// Plays one game of the match between two prepared engines, given by side. One that misbehaves loses and is dismissed.
// Throws Cancelled if the match stops first.
PlayedGame play_game(int index, const Game& opening, const Settings& settings, std::array<Contestant, 2>& engines);

}  // namespace tokin::match
