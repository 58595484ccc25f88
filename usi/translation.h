#pragma once

#include "player/request.h"
#include "usi/messages.h"

// Between USI's messages and a Player's requests and answers.
namespace tokin::usi {

player::Request request_of(const Go& go, std::optional<Game> game);

std::vector<std::string> lines_of(const player::Progress& progress);
// The last is the "bestmove".
std::vector<std::string> lines_of(const player::Answer& answer);
std::string checkmate_line(const mate::Solution& solution);

}  // namespace tokin::usi
