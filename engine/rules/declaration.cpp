#include "engine/rules/declaration.h"

namespace tokin {
namespace {

constexpr int kPiecesToDeclare = 10;
constexpr std::array<int, 2> kPointsToDeclare = {28, 27};
constexpr int kMajorPiecePoints = 5;

bool king_has_entered(const Position& position, Color color) {
  const Square king = position.king_square(color);
  return king != kNoSquare && promotion_zone(color).has(king);
}

}  // namespace

EnteringKing entering_king(const Position& position, Color color) {
  const bool entered = king_has_entered(position, color);
  const Bitboard in_zone = position.pieces(color) & promotion_zone(color);
  const Bitboard majors = in_zone & (position.pieces(kDiagonalSliders) | position.pieces(kStraightSliders));
  const int pieces = in_zone.count() - static_cast<int>(entered);
  int points = pieces + (kMajorPiecePoints - 1) * majors.count();
  for (const PieceType type : kHandOrder) {
    points += position.hand(color).count(type) * (type == kBishop || type == kRook ? kMajorPiecePoints : 1);
  }
  return {entered, kPiecesToDeclare - pieces, kPointsToDeclare[color] - points};
}

bool can_declare_win(const Position& position) {
  if (position.in_check() || !king_has_entered(position, position.mover())) return false;
  const EnteringKing progress = entering_king(position, position.mover());
  return progress.pieces_lacking <= 0 && progress.points_lacking <= 0;
}

}  // namespace tokin
