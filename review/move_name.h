#pragma once

#include <string>

#include "engine/formats/kif/japanese_moves.h"
#include "engine/formats/western_moves.h"

namespace tokin::review {

// A legal move as readers of each language know it: "▲７六歩" and "▲P-7f".
struct MoveName {
  // `previous` is the move that led to the position, or Move{}.
  MoveName(const Position& position, Move move, Move previous)
      : japanese(tokin::japanese::to_ki2(position, move, previous)),
        western((position.mover() == kBlack ? "▲" : "△") + to_western(position, move)) {}

  std::string japanese;
  std::string western;
};

}  // namespace tokin::review
