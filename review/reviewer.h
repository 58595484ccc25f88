#pragma once

#include "review/assessor.h"

namespace tokin::review {

// Searches have one leaf under way, as in self-play, but look for mates and choose as in play.
constexpr mcts::Settings kReviewSearch = [] {
  mcts::Settings settings = mcts::kShortSearch;
  settings.tree_mate_nodes = mcts::Settings().tree_mate_nodes;
  settings.lcb_least_visits = mcts::Settings().lcb_least_visits;
  return settings;
}();

// As many as a user will wait for on that evaluator.
int default_playouts(const nn::Attributes& attributes);

// Fills in the reviews, which have only their records. They are searched together, to fill the pool.
void review_games(mcts::SearchPool& pool, const mcts::Settings& settings, int playouts, std::span<GameReview> games,
                  const KeepGoing& keep_going);

}  // namespace tokin::review
