#pragma once

#include <vector>

#include "mcts/search.h"
#include "usi/options.h"

// What a search has found, as USI messages.
namespace tokin::usi {

// One for each of the best MultiPV moves. `choices` are the search's.
std::vector<Info> report_lines(const mcts::Search& search, std::span<const mcts::Choice> choices,
                               const PlaySettings& settings, std::int64_t milliseconds, std::int64_t tree_bytes);

// Plays the first move of the line, unless its choice is bad enough to resign.
BestMove choose_best_move(const mcts::Choice& choice, std::span<const Move> line, const PlaySettings& settings);

}  // namespace tokin::usi
