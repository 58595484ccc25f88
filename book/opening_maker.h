#pragma once

#include "book/openings.h"
#include "mcts/search_pool.h"

namespace tokin::book {

struct OpeningSettings {
  int count = 1000;
  int plies = kDefaultOpeningPlies;
  int playouts = 200;
  int move_margin = 50;
  int max_score = 100;
  int seed = 1;

  template <class Visit>
  void declare(Visit&& visit) {
    visit("Count", count, 1, 1'000'000, "How many lines to make.");
    visit("Plies", plies, 1, 200, "The length of each line.");
    visit("Playouts", playouts, 1, 1'000'000, "Playouts for each move. The last position gets four times as many.");
    visit("Move_Margin", move_margin, 0, 30'000, "Draw among the moves whose score is this close to the best one's.");
    visit("Max_Score", max_score, 0, 30'000, "Keep a line if the score at its end is this close to 0.");
    visit("Seed", seed, 0, 2'000'000'000, "The same seed and network give the same lines.");
  }
};

// Balanced lines from the even position, which end in different positions. Each move is drawn by its visits. Gives
// fewer than were asked for if new ones stop turning up. `on_progress` hears the number so far.
std::vector<Game> make_openings(mcts::SearchPool& pool, const OpeningSettings& settings, const mcts::Settings& search,
                                const std::function<void(std::size_t)>& on_progress);

}  // namespace tokin::book
