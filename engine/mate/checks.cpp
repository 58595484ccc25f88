#include "engine/mate/checks.h"

#include "engine/mate/king_ring.h"
#include "engine/rules/legality.h"
#include "engine/rules/movegen.h"

namespace tokin::mate {
namespace {

// By attacker and king's square: where a piece of each group up to the golds must stand to check directly in one move.
const auto kCheckOrigins = [] {
  constexpr std::array<PieceType, kGoldMovers + 1> kTypes = {kPawn, kLance, kKnight, kSilver, kGold};
  std::array<attack_tables::BySquare<std::array<Bitboard, kTypes.size()>>, 2> table{};
  for (const Color them : {kBlack, kWhite}) {
    for (Square king = 0; king < kSquareCount; ++king) {
      for (std::size_t group = 0; group < kTypes.size(); ++group) {
        (step_attacks(them, kTypes[group], king) | step_attacks(them, kGold, king)).for_each([&](Square to) {
          table[opponent(them)][king][group] |= step_attacks(them, kTypes[group], to);
        });
      }
    }
  }
  return table;
}();

// The filters say where a piece of a type may be dropped, and where it may move to.
struct EveryCheck {
  explicit EveryCheck(const Position&) {}
  static Bitboard drop_squares(Color, PieceType) { return Bitboard::all(); }
  static Bitboard move_squares(Color, PieceType, Square) { return Bitboard::all(); }
};

// A mating piece is safe from the king and attacks its open squares, unless it uncovers another piece that does.
class MatingChecks {
 public:
  explicit MatingChecks(const Position& position) : ring_(position) {
    // Testing two open squares is nearly as good as all. If none is open, the king's square stands in: all pass.
    const Square king = position.king_square(opponent(position.mover()));
    first_open_ = ring_.open ? ring_.open.first() : king;
    last_open_ = ring_.open ? last_of(ring_.open) : king;
  }

  Bitboard drop_squares(Color us, PieceType type) const { return closing_squares(us, type).without(ring_.unattacked); }
  Bitboard move_squares(Color us, PieceType type, Square from) const {
    return ring_.screens.has(from) ? Bitboard::all() : closing_squares(us, type).without(ring_.unsupported);
  }

 private:
  static Square last_of(Bitboard squares) {
    return squares.high != 0 ? Bitboard::kLowSquares + 63 - std::countl_zero(squares.high)
                             : 63 - std::countl_zero(squares.low);
  }
  Bitboard closing_squares(Color us, PieceType type) const {
    return step_attacks(opponent(us), type, first_open_) & step_attacks(opponent(us), type, last_open_);
  }

  KingRing ring_;
  Square first_open_;
  Square last_open_;
};

template <Color kUs, class Filter>
class CheckGenerator {
 public:
  CheckGenerator(const Position& position, MoveList& moves)
      : position_(position),
        moves_(moves),
        filter_(position),
        our_king_(position.king_square(kUs)),
        their_king_(position.king_square(kThem)),
        occupied_(position.occupied()),
        targets_(check_answers(position).without(position.pieces(kUs))),
        pinned_(position.king_shields(kUs) & position.pieces(kUs)),
        discoverers_(position.king_shields(kThem) & position.pieces(kUs)),
        diagonal_(bishop_attacks(their_king_, occupied_)),
        straight_(rook_attacks(their_king_, occupied_)) {}

  void generate() {
    if (!position_.hand(kUs).empty()) drops();
    const Bitboard king_movers = position_.pieces(kKingMovers);
    piece_moves<kDragon>(position_.pieces(kUs, kStraightSliders) & king_movers);
    piece_moves<kHorse>(position_.pieces(kUs, kDiagonalSliders) & king_movers);
    piece_moves<kRook>(position_.pieces(kUs, kStraightSliders).without(king_movers));
    piece_moves<kBishop>(position_.pieces(kUs, kDiagonalSliders).without(king_movers));
    piece_moves<kGold>(candidates(kGoldMovers));
    piece_moves<kSilver>(candidates(kSilvers));
    piece_moves<kKnight>(candidates(kKnights));
    piece_moves<kLance>(candidates(kLances));
    piece_moves<kPawn>(candidates(kPawns));
    if (discoverers_ & king_movers) king_moves();
  }

 private:
  static constexpr Color kThem = opponent(kUs);
  static constexpr Bitboard kZone = promotion_zone(kUs);

  Bitboard candidates(PieceGroup group) const {
    return position_.pieces(kUs, group) & (kCheckOrigins[kUs][their_king_][group] | discoverers_);
  }

  // Where a piece of this type gives check from.
  template <PieceType kType>
  Bitboard check_squares() const {
    if constexpr (kType == kLance) return straight_ & step_attacks(kThem, kLance, their_king_);
    if constexpr (kType == kBishop) return diagonal_;
    if constexpr (kType == kRook) return straight_;
    if constexpr (kType == kHorse) return diagonal_ | king_attacks(their_king_);
    if constexpr (kType == kDragon) return straight_ | king_attacks(their_king_);
    return step_attacks(kThem, kType, their_king_);
  }

  // Where a piece that ends its move as this type may go.
  template <PieceType kType>
  Bitboard goals(Square from, Bitboard discovering) const {
    return (check_squares<kType>() | discovering) & filter_.move_squares(kUs, kType, from);
  }

  template <PieceType kType>
  void piece_moves(Bitboard pieces) {
    pieces.for_each([&](Square from) {
      Bitboard reach = attacks(kUs, kType, from, occupied_) & targets_;
      if (pinned_ && pinned_.has(from)) reach &= ray(our_king_, from);
      const Bitboard discovering = discoverers_ && discoverers_.has(from) ? ~ray(their_king_, from) : Bitboard{};
      const Bitboard plain = (reach & goals<kType>(from, discovering)).without(far_ranks(kUs, dead_ranks(kType)));
      Bitboard promoting;
      if constexpr (can_promote(kType)) {
        promoting = (kZone.has(from) ? reach : reach & kZone) & goals<promoted(kType)>(from, discovering);
      }
      promoting.for_each([&](Square to) {
        moves_.push_back(Move::board(from, to, true));
        if (plain.has(to)) moves_.push_back(Move::board(from, to));
      });
      plain.without(promoting).for_each([&](Square to) { moves_.push_back(Move::board(from, to)); });
    });
  }

  void king_moves() {
    if (our_king_ == kNoSquare || !discoverers_.has(our_king_)) return;
    king_attacks(our_king_).without(ray(their_king_, our_king_)).for_each([&](Square to) {
      if (const Move move = Move::board(our_king_, to); is_legal(position_, move)) moves_.push_back(move);
    });
  }

  // A checking piece can move to the king's square, so it is never on a rank where it would be stuck.
  template <PieceType kType>
  void drops_of() {
    if (!position_.hand(kUs).has(kType)) return;
    (check_squares<kType>() & targets_ & filter_.drop_squares(kUs, kType)).without(occupied_).for_each([&](Square to) {
      if constexpr (kType == kPawn) {
        if (position_.pieces(kUs, kPawns) & Bitboard::of_file(file_of(to)) || is_pawn_drop_mate(position_, to)) return;
      }
      moves_.push_back(Move::drop(kType, to));
    });
  }

  void drops() {
    drops_of<kGold>();
    drops_of<kSilver>();
    drops_of<kKnight>();
    drops_of<kRook>();
    drops_of<kBishop>();
    drops_of<kLance>();
    drops_of<kPawn>();
  }

  const Position& position_;
  MoveList& moves_;
  Filter filter_;
  Square our_king_;
  Square their_king_;
  Bitboard occupied_;
  Bitboard targets_;
  Bitboard pinned_;
  Bitboard discoverers_;
  // The open lines from their king.
  Bitboard diagonal_;
  Bitboard straight_;
};

template <class Filter>
[[gnu::flatten]] MoveList filtered_checks(const Position& position) {
  MoveList moves;
  if (position.king_square(opponent(position.mover())) == kNoSquare) return moves;
  if (position.mover() == kBlack) {
    CheckGenerator<kBlack, Filter>(position, moves).generate();
  } else {
    CheckGenerator<kWhite, Filter>(position, moves).generate();
  }
  return moves;
}

}  // namespace

MoveList checking_moves(const Position& position) { return filtered_checks<EveryCheck>(position); }

MoveList possible_mates(const Position& position) { return filtered_checks<MatingChecks>(position); }

}  // namespace tokin::mate
