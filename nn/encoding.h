#pragma once

#include "engine/rules/position.h"
#include "nn/request.h"

// dlshogi's input planes and policy labels.
namespace tokin::nn {

// Always includes the entering-king flags; networks without them never look.
void encode_position(const Position& position, Features& features);

// Where the move's logit is among the kLabels outputs.
int move_label(Color mover, Move move);

}  // namespace tokin::nn
