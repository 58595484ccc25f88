#pragma once

#include <string>

#include "engine/rules/position.h"

namespace tokin {

// A legal move in Hodges's notation: "P-7f", "Bx2b+", "S*4b", "N-5c=" for a declined promotion, and "G6i-5h" where
// another gold could go there.
std::string to_western(const Position& position, Move move);

}  // namespace tokin
