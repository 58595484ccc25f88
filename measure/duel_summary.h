#pragma once

#include <array>
#include <span>

#include "measure/duel.h"
#include "measure/statistics.h"

namespace tokin::measure {

struct DuelSummary {
  // From the first player's view.
  Results total;
  Strength strength;
  // By player.
  std::array<double, 2> playouts_per_move;
};

DuelSummary summarize(std::span<const DuelGame> games);

}  // namespace tokin::measure
