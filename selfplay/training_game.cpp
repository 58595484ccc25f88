#include "selfplay/training_game.h"

#include "engine/formats/score.h"
#include "engine/rules/game_end.h"
#include "engine/rules/movegen.h"

namespace tokin::selfplay {
namespace {

// Even, so that the same side is to move.
constexpr int kSwingPlies = 4;
// A restart begins in a sharp position, where more sampled moves would decide the game by chance.
constexpr int kMostVariedPliesOfRestart = 4;

}  // namespace

TrainingGame::TrainingGame(const Settings& settings, std::span<const Game> openings, std::uint64_t shard,
                           std::uint64_t number, const TrainingGame* earlier)
    : settings_(settings), varied_plies_(settings.temperature_plies) {
  std::seed_seq seeds{static_cast<std::uint64_t>(settings.seed), shard, number, number >> 32};
  random_.seed(seeds);
  is_played_out_ = draws_chance(settings.play_out_share);
  const bool wants_restart = draws_chance(settings.restart_share);
  std::optional<Game> restart = wants_restart && earlier != nullptr ? draw_restart(*earlier) : std::nullopt;
  if (restart) varied_plies_ = std::min(varied_plies_, kMostVariedPliesOfRestart);
  game_ = restart ? std::move(*restart) : draw_opening(openings);
  record_.start = game_.position();
  apply_rules();
}

// Each position is drawn in proportion to the square of the change in its winning chance over the next plies. That
// favours close endgames, which decide games but are a small share of their positions.
std::optional<Game> TrainingGame::draw_restart(const TrainingGame& earlier) {
  const std::vector<RecordedMove>& moves = earlier.record_.moves;
  std::optional<std::size_t> chosen;
  double total = 0;
  for (std::size_t ply = 0; ply + kSwingPlies < moves.size(); ++ply) {
    const double swing = value_of_score(*moves[ply + kSwingPlies].score) - value_of_score(*moves[ply].score);
    total += swing * swing;
    if (std::uniform_real_distribution(0.0, total)(random_) < swing * swing) chosen = ply;
  }
  if (!chosen) return std::nullopt;
  const std::span whole(earlier.game_.moves());
  Game game(earlier.game_.start());
  for (const Move move : whole.first(whole.size() - moves.size() + *chosen)) game.play(move);
  return game;
}

Game TrainingGame::draw_opening(std::span<const Game> openings) {
  Game game = openings.empty() ? Game() : openings[random_() % openings.size()];
  for (int ply = 0; ply < settings_.random_plies && !game.outcome(); ++ply) {
    const MoveList moves = legal_moves(game.position());
    game.play(moves[static_cast<int>(random_() % moves.size())]);
  }
  return game;
}

void TrainingGame::play(SearchResult result) {
  const Color mover = game_.position().mover();
  const bool is_hopeless = may_resign() && value_of_score(result.score) * 1000 < settings_.resign_threshold;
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

// The value assumes equal players, so the giver of a large handicap would resign at the first move, and the network
// would never see the rest of such a game.
bool TrainingGame::may_resign() const {
  return settings_.resign_handicaps || count_pieces(record_.start) == kPiecesInGame;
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
