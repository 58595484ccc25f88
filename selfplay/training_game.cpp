#include "selfplay/training_game.h"

#include "engine/formats/score.h"
#include "engine/rules/movegen.h"
#include "selfplay/game_end.h"

namespace tokin::selfplay {

TrainingGame::TrainingGame(const Settings& settings, std::span<const Game> openings, std::uint64_t shard,
                           std::uint64_t number)
    : settings_(settings) {
  std::seed_seq seeds{static_cast<std::uint64_t>(settings.seed), shard, number, number >> 32};
  random_.seed(seeds);
  is_played_out_ = static_cast<int>(random_() % 100) < settings.play_out_share;
  if (!openings.empty()) game_ = openings[random_() % openings.size()];
  for (int ply = 0; ply < settings.random_plies && !game_.outcome(); ++ply) {
    const MoveList moves = legal_moves(game_.position());
    game_.play(moves[static_cast<int>(random_() % moves.size())]);
  }
  record_.start = game_.position();
  apply_rules();
}

void TrainingGame::play(SearchResult result) {
  const Color mover = game_.position().mover();
  const bool is_hopeless = value_of_score(result.score) * 1000 < settings_.resign_threshold;
  tally_.moves += 1;
  tally_.positions += static_cast<int>(result.is_sample);
  tally_.extended_moves += static_cast<int>(result.was_extended);
  tally_.playouts += result.playouts;
  record_.moves.push_back({.move = result.move,
                           .score = result.score,
                           .candidates = std::move(result.candidates),
                           .is_sample = result.is_sample});
  game_.play(result.move);
  apply_rules();
  if (is_over()) return;
  if (result.is_proven_win) return end({win_for(mover), Ending::kResignation});
  if (!is_hopeless || would_have_resigned_) return;
  if (is_played_out_) {
    would_have_resigned_ = mover;
  } else {
    tally_.resignations = 1;
    end({win_for(opponent(mover)), Ending::kResignation});
  }
}

void TrainingGame::resign() { end({win_for(opponent(game_.position().mover())), Ending::kResignation}); }

void TrainingGame::apply_rules() {
  if (const std::optional<Outcome> outcome = outcome_with_declaration(game_, settings_.max_moves)) end(*outcome);
}

void TrainingGame::end(const Outcome& outcome) {
  record_.outcome = outcome;
  tally_.games = 1;
  tally_.black_wins = static_cast<int>(outcome.result == Result::kBlackWins);
  tally_.white_wins = static_cast<int>(outcome.result == Result::kWhiteWins);
  if (!would_have_resigned_) return;
  tally_.checked_resignations = 1;
  tally_.false_resignations = static_cast<int>(outcome.result != win_for(opponent(*would_have_resigned_)));
}

}  // namespace tokin::selfplay
