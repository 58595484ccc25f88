#pragma once

#include "engine/rules/position.h"

namespace tokin::mate {

// Every legal move that gives check. A non-promotion comes straight after its promotion when both give check.
MoveList checking_moves(const Position& position);

// The checks that might mate at once, judged by the squares next to the king. Their order is the same.
MoveList possible_mates(const Position& position);

}  // namespace tokin::mate
