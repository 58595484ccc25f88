#pragma once

#include <array>
#include <optional>
#include <span>

#include "engine/rules/position.h"

// What a line of play does to the material.
namespace tokin::review {

// The captures of a line, as one side sees them. A promoted piece counts as what it is in the hand.
struct Exchange {
  // By piece type: how many more that side has taken than lost.
  std::array<int, kGold + 1> gains{};
  // The moves of the line that are counted.
  std::size_t plies = 0;

  // In pawns.
  int balance() const;
};

// Less is not worth a sentence. It is a lance.
constexpr int kLeastMaterial = 3;

Exchange exchange_in(Position position, std::span<const Move> line, Color side);

// What `side` loses for good in the line, if that is kLeastMaterial or more. A line may stop in the middle of an
// exchange, so only quiet points count, at which that side is to move and has nothing of value to take. The exchange
// ends at the first of them after which the balance hardly changes.
std::optional<Exchange> lasting_loss_in(const Position& start, std::span<const Move> line, Color side);

}  // namespace tokin::review
