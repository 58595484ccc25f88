#pragma once

#include "match/engine_process.h"
#include "match/played_game.h"

namespace tokin::match {

// Plays a pair's game between two prepared engines, given by side. One that misbehaves loses and is killed.
// Throws Cancelled if the match stops first.
PlayedGame play_game(int index, const Game& opening, const Settings& settings,
                     const std::array<EngineProcess*, 2>& engines);

}  // namespace tokin::match
