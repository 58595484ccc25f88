#include "player/opening_style.h"

#include <algorithm>

#include "engine/mate/short_mate.h"
#include "engine/rules/movegen.h"

// Squares are named here as Black sees them, and turned round for White.
namespace tokin::player {
namespace {

constexpr int kLastStyledMove = 40;
// A rook that has not ranged by then stays, as the camp has been built round it.
constexpr int kLastMoveToRange = 24;

// From the usual numbers: 7g is square_at(7, 7).
constexpr Square square_at(int file, int rank) { return make_square(file - 1, rank - 1); }
constexpr Square kRookHome = square_at(2, 8);
constexpr bool is_on_ranging_file(Square square) { return file_of(square) >= file_of(square_at(5, 8)); }

// Enough to tell a trade from a loss.
int rough_worth(PieceType type) {
  constexpr std::array<int, kKing + 1> kWorth = {0, 1, 2, 2, 3, 4, 5, 3, 9};
  return kWorth[unpromoted(type)];
}

// Whether a piece of `color`, other than a pawn, is attacked and undefended, or attacked by a lesser piece.
bool has_hanging_piece(const Position& position, Color color) {
  bool hangs = false;
  position.pieces(color).for_each([&](Square square) {
    const PieceType type = type_of(position.piece_on(square));
    if (type == kPawn) return;
    const bool is_defended = static_cast<bool>(position.attackers(color, square, position.occupied()));
    position.attackers(opponent(color), square, position.occupied()).for_each([&](Square attacker) {
      hangs = hangs || !is_defended || rough_worth(type_of(position.piece_on(attacker))) < rough_worth(type);
    });
  });
  return hangs;
}

bool do_pawns_meet(const Position& position) {
  return static_cast<bool>(advanced(kBlack, position.pieces(kBlack, kPawns)) & position.pieces(kWhite, kPawns));
}

bool last_move_captured(const Game& game) {
  if (game.moves().empty()) return false;
  Position before = game.start();
  for (const Move move : std::span(game.moves()).first(game.moves().size() - 1)) before.play(move);
  return before.piece_on(game.moves().back().to()) != kNoPiece;
}

// The mover's side of the board.
class Camp {
 public:
  explicit Camp(const Position& position) : position_(position), mover_(position.mover()) {}

  bool has_rook_at_home() const { return position_.piece_on(turned(kRookHome)) == make_piece(mover_, kRook); }

  bool has_ranged() const {
    bool has = false;
    position_.pieces(mover_, kStraightSliders).for_each([&](Square rook) { has |= is_on_ranging_file(turned(rook)); });
    return has;
  }

  // Whether the move swings the rook, or is one of the few that come before that in the usual openings.
  bool leads_to_ranging(Move move) const {
    if (move.is_drop() || move.promotes() || has_hanging_piece(position_.after(move), mover_)) return false;
    const Square from = turned(move.from());
    const Square to = turned(move.to());
    if (from == kRookHome) return is_on_ranging_file(to) && to != square_at(9, 8);
    const auto is_push = [&](int file) { return from == square_at(file, 7) && to == square_at(file, 6); };
    const auto is_pushed = [&](int file) { return position_.piece_on(turned(square_at(file, 7))) == kNoPiece; };
    if (type_of(position_.piece_on(move.from())) == kBishop) return from == square_at(8, 8) && to == square_at(7, 7);
    return is_push(7) || (is_push(6) && is_pushed(7) && !is_pushed(5)) || (is_push(5) && !is_pushed(6));
  }

  // Whether the move takes the rook to the style's wrong wing, or the king to the rook's.
  bool spoils(Move move, OpeningStyle style) const {
    if (move.is_drop() || position_.piece_on(move.to()) != kNoPiece) return false;
    const PieceType type = type_of(position_.piece_on(move.from()));
    const Square to = turned(move.to());
    const bool ranges = style == OpeningStyle::kRangingRook;
    // A rook in the other half of the board is attacking, or fleeing.
    if (type == kRook) return rank_of(turned(move.from())) > 4 && is_on_ranging_file(to) != ranges;
    return type == kKing && ranges && file_of(to) > file_of(turned(move.from()));
  }

 private:
  Square turned(Square square) const { return relative_square(mover_, square); }

  const Position& position_;
  Color mover_;
};

}  // namespace

OpeningStyle opening_style_named(std::string_view name) {
  const auto found = std::ranges::find(kOpeningStyleNames, name);
  return static_cast<OpeningStyle>(found == kOpeningStyleNames.end() ? 0 : found - kOpeningStyleNames.begin());
}

std::vector<Move> moves_in_style(const Game& game, OpeningStyle style) {
  const Position& position = game.position();
  if (style == OpeningStyle::kAny || position.move_number() > kLastStyledMove) return {};
  // A search that is limited to some moves does not look for a mate at its root.
  if (position.in_check() || has_hanging_piece(position, position.mover()) ||
      mate::find_short_mate(position, mate::kMaxShortMatePlies)) {
    return {};
  }
  const Camp camp(position);
  const MoveList legal = legal_moves(position);
  std::vector<Move> moves(legal.begin(), legal.end());
  if (style == OpeningStyle::kStaticRook || camp.has_ranged()) {
    std::erase_if(moves, [&](Move move) { return camp.spoils(move, style); });
  } else if (camp.has_rook_at_home() && position.move_number() <= kLastMoveToRange) {
    // Only a few moves are left below, and none of them answers a fight.
    if (do_pawns_meet(position) || last_move_captured(game)) return {};
    const bool may_capture = has_hanging_piece(position, opponent(position.mover()));
    if (std::ranges::none_of(moves, [&](Move move) { return camp.leads_to_ranging(move); })) return {};
    std::erase_if(moves, [&](Move move) {
      return !camp.leads_to_ranging(move) && !(may_capture && position.piece_on(move.to()) != kNoPiece);
    });
  }
  if (std::ssize(moves) == legal.size()) moves.clear();
  return moves;
}

}  // namespace tokin::player
