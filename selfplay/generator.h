#pragma once

#include "mcts/search_pool.h"
#include "selfplay/job.h"

namespace tokin::selfplay {

// Plays the job's games with the engine's own search, until they are complete, time is up, or `keep_going`,
// which is called several times a second, returns false. Unfinished games are dropped.
void generate(mcts::SearchPool& pool, Job& job, const mcts::Settings& search, const std::function<bool()>& keep_going);

// A GPU finishes games faster than they can be appended one by one. On a CPU this is 1.
int games_per_append(const nn::Attributes& attributes);

}  // namespace tokin::selfplay
