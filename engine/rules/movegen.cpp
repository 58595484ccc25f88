#include "engine/rules/movegen.h"

#include <cstring>

#include "engine/rules/legality.h"

namespace tokin {
namespace {

Bitboard pawn_drop_targets(const Position& position, Bitboard empty) {
  const Color us = position.mover();
  Bitboard targets = empty.without(far_ranks(us, 1) | whole_files(position.pieces(us, kPawns)));
  if (const Square king = position.king_square(opponent(us)); king != kNoSquare) {
    const Bitboard check = targets & step_attacks(opponent(us), kPawn, king);
    if (check && is_pawn_drop_mate(position, check.first())) targets ^= check;
  }
  return targets;
}

// The first few are drops on square 0, one for each piece type.
struct Drops {
  std::array<std::uint16_t, MoveList::kSlack> bits{};
  int count = 0;
};

// The generator hands over moves a set of destinations at a time, to be written out or only counted.
struct MoveWriter {
  Move* out;

  template <class MoveTo>
  void add(Bitboard destinations, MoveTo move_to) {
    destinations.for_each([&](Square to) { *out++ = move_to(to); });
  }
  void add(Bitboard destinations, const Drops& drops) {
    destinations.for_each([&](Square to) {
      auto moves = drops.bits;
      for (std::uint16_t& bits : moves) bits |= static_cast<std::uint16_t>(to);
      std::memcpy(static_cast<void*>(out), moves.data(), sizeof moves);
      out += drops.count;
    });
  }
};

struct MoveCounter {
  int count = 0;

  template <class MoveTo>
  void add(Bitboard destinations, MoveTo /*move_to*/) {
    count += destinations.count();
  }
  void add(Bitboard destinations, const Drops& drops) { count += destinations.count() * drops.count; }
};

template <Color kUs, class Sink>
class MoveGenerator {
 public:
  MoveGenerator(const Position& position, Sink sink)
      : position_(position),
        sink_(sink),
        occupied_(position.occupied()),
        targets_(check_answers(position).without(position.pieces(kUs))),
        pinned_(position.king_shields(kUs) & position.pieces(kUs)),
        king_(position.king_square(kUs)) {}

  Sink generate() {
    pawn_moves();
    piece_moves<kLance>(ours(kLances));
    piece_moves<kKnight>(ours(kKnights));
    piece_moves<kSilver>(ours(kSilvers));
    piece_moves<kGold>(ours(kGoldMovers));
    const Bitboard king_movers = position_.pieces(kKingMovers);
    piece_moves<kBishop>(ours(kDiagonalSliders).without(king_movers));
    piece_moves<kRook>(ours(kStraightSliders).without(king_movers));
    piece_moves<kHorse>(ours(kDiagonalSliders) & king_movers);
    piece_moves<kDragon>(ours(kStraightSliders) & king_movers);
    if (king_ != kNoSquare) king_moves();
    if (!position_.hand(kUs).empty()) drops();
    return sink_;
  }

 private:
  static constexpr Bitboard kZone = promotion_zone(kUs);

  Bitboard ours(PieceGroup group) const { return position_.pieces(kUs, group); }

  void add(Square from, Bitboard destinations, bool promotes) {
    sink_.add(destinations, [=](Square to) { return Move::board(from, to, promotes); });
  }

  void pawn_moves() {
    constexpr int kBack = kUs == kBlack ? 1 : -1;
    Bitboard pawns = ours(kPawns);
    if (pinned_) pawns = pawns.without(pinned_.without(Bitboard::of_file(file_of(king_))));
    const Bitboard destinations = advanced(kUs, pawns) & targets_;
    sink_.add(destinations & kZone, [](Square to) { return Move::board(to + kBack, to, true); });
    sink_.add(destinations.without(far_ranks(kUs, 1)), [](Square to) { return Move::board(to + kBack, to); });
  }

  template <PieceType kType>
  void piece_moves(Bitboard pieces) {
    pieces.for_each([&](Square from) {
      Bitboard destinations = attacks(kUs, kType, from, occupied_) & targets_;
      if (!destinations) return;
      if (pinned_ && pinned_.has(from)) destinations &= ray(king_, from);
      if constexpr (can_promote(kType)) add(from, kZone.has(from) ? destinations : destinations & kZone, true);
      add(from, destinations.without(far_ranks(kUs, dead_ranks(kType))), false);
    });
  }

  void king_moves() {
    Bitboard destinations = king_attacks(king_).without(position_.pieces(kUs));
    Bitboard(destinations).for_each([&](Square to) {
      if (!king_is_safe_on(position_, kUs, to, occupied_)) destinations ^= Bitboard::of(to);
    });
    add(king_, destinations, false);
  }

  void drops() {
    const Hand hand = position_.hand(kUs);
    const Bitboard empty = targets_.without(occupied_);
    if (hand.has(kPawn))
      sink_.add(pawn_drop_targets(position_, empty), [](Square to) { return Move::drop(kPawn, to); });

    // Pawns and lances cannot be dropped on the last rank, nor knights on the last two.
    Drops held;
    const auto hold = [&](PieceType type) {
      if (hand.has(type)) held.bits[held.count++] = Move::drop(type, 0).bits();
    };
    const auto drop_held_on = [&](Bitboard squares) {
      if (held.count > 0) sink_.add(empty & squares, held);
    };
    for (const PieceType type : {kSilver, kGold, kBishop, kRook}) hold(type);
    drop_held_on(far_ranks(kUs, 1));
    hold(kLance);
    drop_held_on(far_ranks(kUs, 2) ^ far_ranks(kUs, 1));
    hold(kKnight);
    drop_held_on(~far_ranks(kUs, 2));
  }

  const Position& position_;
  Sink sink_;
  Bitboard occupied_;
  Bitboard targets_;
  Bitboard pinned_;
  Square king_;
};

template <class Sink>
Sink generate_moves(const Position& position, Sink sink) {
  return position.mover() == kBlack ? MoveGenerator<kBlack, Sink>(position, sink).generate()
                                    : MoveGenerator<kWhite, Sink>(position, sink).generate();
}

bool is_legal_drop(const Position& position, Move move) {
  const PieceType type = move.dropped();
  if (type > kGold || move.promotes() || !position.hand(position.mover()).has(type)) return false;
  const Bitboard target = (Bitboard::of(move.to()) & check_answers(position)).without(position.occupied());
  if (type == kPawn) return static_cast<bool>(pawn_drop_targets(position, target));
  return target && may_stand_on(position.mover(), type, move.to());
}

bool is_legal_board_move(const Position& position, Move move) {
  const Color us = position.mover();
  const Square from = move.from();
  const Square to = move.to();
  if (!position.pieces(us).has(from)) return false;
  const PieceType type = type_of(position.piece_on(from));
  if (!attacks(us, type, from, position.occupied()).without(position.pieces(us)).has(to)) return false;
  if (!(move.promotes() ? may_promote(us, type, from, to) : may_stand_on(us, type, to))) return false;
  if (type == kKing) return king_is_safe_on(position, us, to, position.occupied());
  return check_answers(position).has(to) &&
         (!position.king_shields(us).has(from) || ray(position.king_square(us), from).has(to));
}

}  // namespace

[[gnu::flatten]] MoveList legal_moves(const Position& position) {
  MoveList moves;
  moves.resize(static_cast<int>(generate_moves(position, MoveWriter{moves.data()}).out - moves.data()));
  return moves;
}

[[gnu::flatten]] int count_legal_moves(const Position& position) {
  return generate_moves(position, MoveCounter{}).count;
}

bool is_legal(const Position& position, Move move) {
  if (move.to() >= kSquareCount || move.bits() >> 15 != 0) return false;
  return move.is_drop() ? is_legal_drop(position, move) : is_legal_board_move(position, move);
}

bool is_pawn_drop_mate(const Position& position, Square to) {
  const Color them = opponent(position.mover());
  const Square king = position.king_square(them);
  if (king == kNoSquare || !step_attacks(them, kPawn, king).has(to)) return false;

  const Bitboard occupied = position.occupied() | Bitboard::of(to);
  // A pinned piece can still take the pawn along the king's own file.
  const Bitboard stuck = position.king_shields(them).without(ray(king, to)) | Bitboard::of(king);
  if (position.attackers(them, to, occupied).without(stuck)) return false;
  for (Bitboard flights = king_attacks(king).without(position.pieces(them)); flights;) {
    if (king_is_safe_on(position, them, flights.pop(), occupied)) return false;
  }
  return true;
}

std::uint64_t perft(const Position& position, int depth) {
  if (depth == 0) return 1;
  if (depth == 1) return count_legal_moves(position);
  std::uint64_t leaves = 0;
  for (const Move move : legal_moves(position)) leaves += perft(position.after(move), depth - 1);
  return leaves;
}

}  // namespace tokin
