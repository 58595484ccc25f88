#pragma once

#include "player/request.h"
#include "usi/messages.h"

// Between USI's messages and a Player's requests and answers.
namespace tokin::usi {

player::Request request_of(const Go& go, std::optional<Game> game);

// An "info string" that starts with "error: " or "warning: ", by which a match knows to show it.
std::string line_of(const Message& message);
std::vector<std::string> lines_of(const player::Progress& progress);
// The last is the "bestmove".
std::vector<std::string> lines_of(const player::Answer& answer);
std::string checkmate_line(const mate::Solution& solution);

}  // namespace tokin::usi
