#pragma once

#include <span>

#include "csa/clock.h"
#include "engine/formats/record.h"

namespace tokin::csa {

// The server's offer of a game.
struct Summary {
  // Has the names, the game's id as its event, and any moves that are set or were played before a break.
  GameRecord record;
  Color own_color = kBlack;
  int max_moves = kNoMoveLimit;
  std::array<TimeRule, 2> time_rules;
};

// The lines between BEGIN Game_Summary and END Game_Summary. Unknown keys are passed over. An Error names the line.
Summary parse_summary(std::span<const std::string> lines);

}  // namespace tokin::csa
