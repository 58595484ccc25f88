#include "engine/rules/game.h"

#include <unordered_map>

#include "engine/rules/movegen.h"

namespace tokin {

Game::Game(const Position& start) : start_(start), position_(start) { history_.push(position_); }

void Game::play(Move move) {
  assert(is_legal(position_, move));
  position_.play(move);
  moves_.push_back(move);
  history_.push(position_);
}

std::optional<Outcome> Game::outcome(int move_limit) const {
  return judge(position_, history_.repetition(), count_legal_moves(position_) > 0, move_limit);
}

std::vector<std::uint64_t> Game::keys_seen(int times) const {
  std::unordered_map<std::uint64_t, int> counts;
  std::vector<std::uint64_t> keys;
  Position position = start_;
  for (std::size_t ply = 0;; ++ply) {
    if (++counts[position.key()] == times) keys.push_back(position.key());
    if (ply == moves_.size()) return keys;
    position.play(moves_[ply]);
  }
}

}  // namespace tokin
