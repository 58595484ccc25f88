#pragma once

#include <cstdint>
#include <vector>

#include "mcts/search_pool.h"
#include "selfplay/settings.h"

namespace tokin::measure {

struct SelfplaySpeed {
  double positions_per_second;
  double evaluations_per_second;
  // Finished in the whole time.
  std::int64_t games;
};

// Stores nothing. The rates are those of the second half of the time, since at first all the games are in their
// openings.
SelfplaySpeed measure_selfplay(mcts::SearchPool& pool, const selfplay::Settings& settings, const mcts::Settings& search,
                               const std::vector<Game>& openings, double seconds);

}  // namespace tokin::measure
