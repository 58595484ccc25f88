#include "player/choice.h"

#include <cmath>

namespace tokin::player {
namespace {

// White gives the handicap unless Black starts with fewer pieces. White's count is not checked: some programs send
// only the present position, in which the giver may have won material.
bool gives_handicap(const Game& game) {
  const Position& start = game.start();
  const Color mover = game.position().mover();
  return count_pieces(start) < kPiecesInGame &&
         (mover == kWhite || start.pieces(kBlack).count() < start.pieces(kWhite).count());
}

}  // namespace

void vary_opening(std::span<mcts::RootMove> root_moves, int move_number, const VarietySettings& settings,
                  std::mt19937_64& random) {
  const mcts::RootMove& best = root_moves.front();
  if (move_number > settings.ply || best.visits == 0 || best.verdict.is_proven()) return;
  const int own_moves = (move_number - 1) / 2;
  const double temperature = std::max(100, settings.temperature - settings.temperature_drop * own_moves) / 1e3;
  // Near 0 or 1, as in a large handicap game, even giving a piece away hardly changes the winning chance.
  const float cutoff = static_cast<float>(settings.cutoff) / 1000 * 4 * best.value * (1 - best.value);
  std::vector<double> weights;
  // A move with few visits may owe its value to luck, so the first that falls short ends the list.
  for (const mcts::RootMove& move : root_moves) {
    if (move.visits == 0 || move.verdict.kind() == mcts::Verdict::kLoss) break;
    if (best.value - move.value > cutoff) break;
    weights.push_back(std::pow(move.visits, 1 / temperature));
  }
  const auto choice = root_moves.begin() + std::discrete_distribution(weights.begin(), weights.end())(random);
  std::rotate(root_moves.begin(), choice, choice + 1);
}

bool should_resign(const Game& game, const mcts::RootMove& best, const PlaySettings& settings) {
  // The network assumes equally strong players, so it rates a handicap's giver as lost from the first move.
  if (gives_handicap(game) && !best.verdict.proves(mcts::Verdict::kLoss)) return false;
  return best.value * 1000 < static_cast<float>(settings.resign_threshold);
}

}  // namespace tokin::player
