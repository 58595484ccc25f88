#pragma once

#include <optional>
#include <string>

#include "engine/rules/game.h"

// The rules outrank what a file says of a game's result. Each function gives a warning if it has something to say.
namespace tokin {

// Corrects the outcome, or supplies one, if the rules end the game in its last position.
std::optional<std::string> overrule_result(std::optional<Outcome>& outcome, const Game& game);

// A declaration that the position does not allow loses.
std::optional<std::string> overrule_declaration(std::optional<Outcome>& outcome, const Position& position);

// Players may overlook a fourth occurrence and go on, and then their result stands.
std::optional<std::string> overlooked_repetition(const Game& game);

}  // namespace tokin
