#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/rules/referee.h"

namespace tokin {

// A first position and the legal moves played from it.
class Game {
 public:
  explicit Game(const Position& start = {});

  const Position& start() const { return start_; }
  const std::vector<Move>& moves() const { return moves_; }
  const Position& position() const { return position_; }
  const History& history() const { return history_; }

  // The move must be legal.
  void play(Move move);

  std::optional<Outcome> outcome(int move_limit = kNoMoveLimit) const;

  // Position::key() of each position that has occurred at least `times` times.
  std::vector<std::uint64_t> keys_seen(int times) const;
  // The keys of the positions that would end the game by occurring once more.
  std::vector<std::uint64_t> keys_on_last_repetition() const { return keys_seen(Repetition::kEndsGame - 1); }

 private:
  Position start_;
  Position position_;
  std::vector<Move> moves_;
  History history_;
};

}  // namespace tokin
