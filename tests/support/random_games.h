#pragma once

#include <random>
#include <vector>

#include "engine/rules/game.h"
#include "engine/rules/movegen.h"

namespace tokin::test {

inline Game random_game(unsigned seed, int max_plies) {
  std::mt19937 random(seed);
  Game game;
  for (int ply = 0; ply < max_plies && !game.outcome(); ++ply) {
    const MoveList moves = legal_moves(game.position());
    game.play(moves[static_cast<int>(random() % moves.size())]);
  }
  return game;
}

// Positions from all stages of random games. Each has a legal move.
inline std::vector<Position> random_positions(unsigned seed, std::size_t count) {
  std::vector<Position> positions;
  while (positions.size() < count) {
    const Game game = random_game(seed++, 300);
    Position position = game.start();
    for (std::size_t ply = 0; ply < game.moves().size() && positions.size() < count; ++ply) {
      if (ply % 7 == 0) positions.push_back(position);
      position.play(game.moves()[ply]);
    }
  }
  return positions;
}

}  // namespace tokin::test
