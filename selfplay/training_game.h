#pragma once

#include <random>

#include "engine/formats/record.h"
#include "selfplay/settings.h"
#include "selfplay/tally.h"

namespace tokin::selfplay {

// The answer of a search or a teacher for one position.
struct SearchResult {
  // Legal.
  Move move;
  // The mover's.
  int score = 0;
  // The policy target; empty means the move alone.
  std::vector<Candidate> candidates;
  bool is_sample = true;
  bool is_proven_win = false;
  bool was_extended = false;
  std::int64_t playouts = 0;
};

// One game of training data, whoever chooses its moves. Its record starts where the opening ends.
class TrainingGame {
 public:
  // Draws the opening and the random moves, or else a restart of `earlier`, which may be null. The settings must
  // outlive it.
  TrainingGame(const Settings& settings, std::span<const Game> openings, std::uint64_t shard, std::uint64_t number,
               const TrainingGame* earlier = nullptr);

  const Game& game() const { return game_; }
  // Each game has its own generator, so that its moves do not depend on the other games.
  std::mt19937_64& random() { return random_; }
  bool draws_chance(int percent) { return static_cast<int>(random_() % 100) < percent; }
  bool is_over() const { return record_.outcome.has_value(); }
  // Whether the next move is sampled among the good ones, instead of being the best.
  bool wants_variety() const { return std::ssize(record_.moves) < varied_plies_; }

  void play(SearchResult result);
  // For a teacher that resigns.
  void resign();

  const GameRecord& record() const { return record_; }
  const Tally& tally() const { return tally_; }

 private:
  std::optional<Game> draw_restart(const TrainingGame& earlier);
  Game draw_opening(std::span<const Game> openings);
  bool may_resign() const;
  void apply_rules();
  void end(const Outcome& outcome);

  const Settings& settings_;
  std::mt19937_64 random_;
  Game game_;
  GameRecord record_;
  Tally tally_;
  int varied_plies_;
  bool is_played_out_;
  std::optional<Color> would_have_resigned_;
};

}  // namespace tokin::selfplay
