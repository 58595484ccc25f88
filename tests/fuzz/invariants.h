#pragma once

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>

#include "engine/formats/sfen.h"
#include "engine/rules/movegen.h"
#include "io/error.h"

namespace tokin::fuzz {

// Not an Error, which is how a parser refuses its input.
inline void require(bool holds, const char* invariant) {
  if (!holds) throw std::logic_error(std::string("broken invariant: ") + invariant);
}

// What parse() returns; empty if it refuses.
template <class Parse>
auto accepted(const Parse& parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    require(!message.empty() && message.size() < 1000, "a refusal is short");
    require(std::ranges::none_of(message, [](unsigned char byte) { return byte < ' ' && byte != '\t'; }),
            "a refusal is one line of text");
    return std::nullopt;
  }
}

// Play may pass the highest move number that a file can state.
inline Position renumbered(const Position& position) {
  Setup setup = position.setup();
  setup.move_number = 1;
  return Position(setup);
}

inline void check_position(const Position& position) {
  const Position fresh = renumbered(position);
  require(parse_sfen(to_sfen(fresh)).setup() == fresh.setup(), "a position survives SFEN");
  const MoveList moves = legal_moves(position);
  require(moves.size() <= kMaxLegalMoves, "the moves fit their list");
  require(moves.size() == count_legal_moves(position), "counting and listing moves agree");
  for (const Move move : moves) {
    require(is_legal(position, move), "a listed move is legal");
    // Checking a whole position is slow, so the key picks one move in eight.
    const Position next = position.after(move);
    if (next.key() % 8 == 0) require(renumbered(next).key() == next.key(), "a move leads to a possible position");
  }
}

}  // namespace tokin::fuzz
