#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "engine/rules/game.h"

// The lines that matches and self-play start from. None is a finished game, and there is at least one.
namespace tokin::book {

constexpr int kDefaultOpeningPlies = 24;

// A list with one "startpos moves ...", "position ..." or SFEN a line, in the file's order, each cut after `max_plies`
// of its moves. Blank lines and those that begin with # are ignored; any other bad line is an Error.
std::vector<Game> read_openings(const std::filesystem::path& path, int max_plies = kDefaultOpeningPlies);

}  // namespace tokin::book
