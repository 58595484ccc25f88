#pragma once

#include <string_view>

#include "engine/formats/record.h"

// A game on one line, as parse_game() takes it. GUIs add a last word: resign, win, timeout, rep_draw, draw or break.
namespace tokin {

std::string_view without_usi_ending(std::string_view line);

// Without such a word the game has a result only if the rules end it.
GameRecord parse_usi_record(std::string_view line);

}  // namespace tokin
