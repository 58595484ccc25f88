#include "engine/rules/declaration.h"

#include <algorithm>

#include "engine/rules/movegen.h"

namespace tokin {
namespace {

constexpr int kPiecesToDeclare = 10;
constexpr std::array<int, 2> kPointsToDeclare = {28, 27};
constexpr int kPointsToWinUnder24 = 31;
constexpr int kMajorPiecePoints = 5;
constexpr int kPointsInSet = 54;

bool king_has_entered(const Position& position, Color color) {
  const Square king = position.king_square(color);
  return king != kNoSquare && promotion_zone(color).has(king);
}

// Kings count for nothing.
int points_on(const Position& position, Bitboard squares) {
  const Bitboard majors = squares & (position.pieces(kDiagonalSliders) | position.pieces(kStraightSliders));
  int points = (squares & position.occupied()).count() + (kMajorPiecePoints - 1) * majors.count();
  for (const Color color : {kBlack, kWhite}) {
    const Square king = position.king_square(color);
    if (king != kNoSquare && squares.has(king)) --points;
  }
  return points;
}

int points_in(Hand hand) {
  int points = 0;
  for (const PieceType type : kHandOrder)
    points += hand.count(type) * (type == kBishop || type == kRook ? kMajorPiecePoints : 1);
  return points;
}

int points_out_of_play(const Position& position) {
  return kPointsInSet - points_on(position, position.occupied()) - points_in(position.hand(kBlack)) -
         points_in(position.hand(kWhite));
}

}  // namespace

EnteringKing entering_king(const Position& position, Color color) {
  const bool entered = king_has_entered(position, color);
  const Bitboard in_zone = position.pieces(color) & promotion_zone(color);
  const int pieces = in_zone.count() - static_cast<int>(entered);
  const int points = points_on(position, in_zone) + points_in(position.hand(color));
  return {entered, kPiecesToDeclare - pieces, kPointsToDeclare[color] - points};
}

std::optional<EnteringKingRule> entering_king_rule_named(std::string_view name) {
  const auto* found = std::ranges::find(kEnteringKingRuleNames, name);
  if (found == kEnteringKingRuleNames.end()) return std::nullopt;
  return static_cast<EnteringKingRule>(found - kEnteringKingRuleNames.begin());
}

bool can_declare_win(const Position& position, EnteringKingRule rule) {
  using enum EnteringKingRule;
  const Color mover = position.mover();
  if (rule == kNone || rule == kTry || position.in_check() || !king_has_entered(position, mover)) return false;
  const EnteringKing progress = entering_king(position, mover);
  int lacking = progress.points_lacking;
  if (rule == k24Points || rule == k24PointsHandicap) lacking += kPointsToWinUnder24 - kPointsToDeclare[mover];
  if (mover == kWhite && (rule == k24PointsHandicap || rule == k27PointsHandicap))
    lacking -= points_out_of_play(position);
  return progress.pieces_lacking <= 0 && lacking <= 0;
}

Move winning_try(const Position& position, EnteringKingRule rule) {
  const Square king = position.king_square(position.mover());
  if (rule != EnteringKingRule::kTry || king == kNoSquare) return Move{};
  const Move step = Move::board(king, relative_square(position.mover(), make_square(4, 0)));
  return is_legal(position, step) ? step : Move{};
}

}  // namespace tokin
