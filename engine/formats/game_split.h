#pragma once

#include <cstdint>
#include <optional>

#include "engine/formats/record.h"

namespace tokin {

// Draws the games of a test set. A game goes by a hash of its moves, so its copies all go the same way. The entries of
// hcpe and psv files are games of one move; those that follow each other as if in one game stay together.
class GameSplit {
 public:
  GameSplit(double share, std::uint64_t seed) : share_(share), seed_(seed) {}

  // For each record in the order of its file.
  bool is_split_off(const GameRecord& record);

 private:
  bool continues_game(const GameRecord& record) const;

  double share_;
  std::uint64_t seed_;
  std::uint64_t games_ = 0;
  // The previous record's last position, and its result.
  std::optional<Position> end_;
  std::optional<Result> result_;
  bool is_split_off_ = false;
};

}  // namespace tokin
