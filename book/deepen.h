#pragma once

#include "book/graph.h"
#include "mcts/search_pool.h"

namespace tokin::book {

struct DeepenSettings {
  int playouts = 800;
  int moves = 5;
  LeafSettings leaves;

  // Without `leaves`: these two decide what a search finds, and those only which searches are made.
  template <class Visit>
  void declare(Visit&& visit) {
    visit("Playouts", playouts, 1, 100'000'000, "Playouts for each position.");
    visit("Moves", moves, 1, kMaxLegalMoves, "How many of each position's best moves are searched and kept.");
  }
};

// Both are called on the thread that called deepen().
struct DeepenListener {
  // About once a second and at the end: the latest searches' results, as lines of a .db book.
  std::function<void(std::string_view lines, std::int64_t positions)> store;
  // Several times a second, with the positions searched so far. False drops the searches under way.
  std::function<bool(std::int64_t searched)> keep_going;
};

struct DeepenResult {
  std::int64_t searched = 0;
  bool has_run_out = false;
  // During which the network had no work, as the next positions were still being picked.
  double seconds_waited = 0;
};

// What a repetition is worth to Black. A book cannot tell whose move brings it about, so this takes the mean.
int draw_score_of(const mcts::Settings& search);

// Searches `count` more positions, and adds them to the graph. It works in rounds: while one is searched, another
// thread adds the one before it and picks the one after. So the result does not depend on timing.
DeepenResult deepen(Graph& graph, mcts::SearchPool& pool, std::int64_t count, const DeepenSettings& settings,
                    const mcts::Settings& search, const DeepenListener& listener);

}  // namespace tokin::book
