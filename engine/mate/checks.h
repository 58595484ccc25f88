#pragma once

#include "engine/rules/position.h"

namespace tokin::mate {

// Every legal move that gives check. A non-promotion comes straight after its promotion when both give check.
MoveList checking_moves(const Position& position);

// Those of them, in the same order, that are not ruled out as mates by a look at the squares next to the king.
MoveList possible_mates(const Position& position);

}  // namespace tokin::mate
