#pragma once

#include <cstdint>

#include "engine/rules/position.h"

namespace tokin {

// Every legal move, non-promotions included. A position always gives the same order, which the search tree and the
// evaluation cache rely on: they store one number a move and no moves.
MoveList legal_moves(const Position& position);
int count_legal_moves(const Position& position);

// Whether the move is in legal_moves(). Any 16 bits may be asked about.
bool is_legal(const Position& position, Move move);

// Whether dropping a pawn on the empty square `to` would checkmate, which the rules forbid.
bool is_pawn_drop_mate(const Position& position, Square to);

// The number of move sequences of the given length.
std::uint64_t perft(const Position& position, int depth);

}  // namespace tokin
