#include "engine/formats/western_moves.h"

#include "engine/formats/sfen.h"
#include "engine/rules/legality.h"

namespace tokin {

std::string to_western(const Position& position, Move move) {
  std::string usi = to_usi(move);
  if (move.is_drop()) return usi;
  const PieceType type = type_of(position.piece_on(move.from()));
  int candidates = 0;
  position.attackers(position.mover(), move.to(), position.occupied()).for_each([&](Square from) {
    if (type_of(position.piece_on(from)) == type) ++candidates;
  });
  std::string text = is_promoted(type) ? "+" : "";
  text += std::string_view(" PLNSBRGK")[unpromoted(type)];
  if (candidates > 1) text += usi.substr(0, 2);
  text += position.piece_on(move.to()) == kNoPiece ? '-' : 'x';
  text += usi.substr(2, 2);
  if (may_promote(position.mover(), type, move.from(), move.to())) text += move.promotes() ? '+' : '=';
  return text;
}

}  // namespace tokin
