#pragma once

#include "mcts/short_search.h"
#include "review/assessor.h"

namespace tokin::review {

// Searches have one leaf under way, as in self-play, but look for mates as in play, and choose by confidence bounds.
constexpr mcts::Settings kReviewSearch = [] {
  mcts::Settings settings = mcts::kShortSearch;
  settings.tree_mate_nodes = mcts::Settings().tree_mate_nodes;
  settings.lcb_least_visits = mcts::Settings().lcb_least_visits;
  return settings;
}();

// The playouts for each position: fewer on a CPU, so that a game takes under half a minute on two cores.
int default_playouts(const nn::Attributes& attributes);

// Fills in the reviews, which have only their records. Several games are searched together, to fill the pool.
// `on_reviewed` gets each game's index, in order, as soon as it is done, and may move the review away.
// Throws Error if `keep_going` stops it.
void review_games(mcts::SearchPool& pool, const mcts::Settings& settings, int playouts, std::span<GameReview> games,
                  const KeepGoing& keep_going, const std::function<void(std::size_t index)>& on_reviewed);

// Is called on the reviewing thread many times a second, with the share of the work that is done and what is known.
// Returning false cancels the review.
using OnProgress = std::function<bool(double share, const GameReview& so_far)>;

// Empty if it is cancelled.
std::optional<GameReview> review_game(mcts::SearchPool& pool, const mcts::Settings& settings, int playouts,
                                      const GameRecord& record, const OnProgress& on_progress);

}  // namespace tokin::review
