#pragma once

#include <optional>
#include <vector>

#include "engine/mate/dfpn.h"
#include "engine/rules/game.h"

// The review's questions to the mate solver. Each has a new table, so that no answer depends on the ones before.
namespace tokin::review {

// Every position gets a quick search. One on which a mark depends gets a thorough one, of ten times the nodes.
enum class Effort : std::uint8_t { kQuick, kThorough };

// Whether the side to move mates by checks.
mate::Solution find_mate(const Game& game, Effort effort);

// If a thorough search proves that the side to move is mated by checks whatever it plays: the longest defence, to the
// mate. The line is empty if that side has already lost.
std::optional<std::vector<Move>> find_line_to_being_mated(const Game& game);

}  // namespace tokin::review
