#include "engine/rules/position.h"

#include "engine/split_mix.h"
#include "io/error.h"

namespace tokin {
namespace {

constexpr int kMaxMoveNumber = 1'000'000;

constexpr std::array<PieceGroup, kPieceTypeCount> kGroupOf = {
    kPawns,      kPawns,      kLances,     kKnights,    kSilvers,    kDiagonalSliders, kStraightSliders, kGoldMovers,
    kKingMovers, kGoldMovers, kGoldMovers, kGoldMovers, kGoldMovers, kDiagonalSliders, kStraightSliders};

constexpr std::array<const char*, kKing + 1> kTypeNames = {"",       "pawn", "lance", "knight", "silver",
                                                           "bishop", "rook", "gold",  "king"};

constexpr std::uint64_t kWhiteToMoveKey = 1;
constexpr auto kPieceKeys = [] {
  std::array<std::array<std::uint64_t, kSquareCount>, kPieceCount> keys{};
  std::uint64_t state = 0;
  for (auto& by_square : keys) {
    for (std::uint64_t& key : by_square) key = next_split_mix(state) & ~kWhiteToMoveKey;
  }
  return keys;
}();

Setup even_game() {
  constexpr std::array<PieceType, 9> kBackRank = {kLance, kKnight, kSilver, kGold, kKing,
                                                  kGold,  kSilver, kKnight, kLance};
  Setup setup;
  for (const Color color : {kBlack, kWhite}) {
    const auto put = [&](PieceType type, int file, int rank) {
      setup.board[relative_square(color, make_square(file, rank))] = make_piece(color, type);
    };
    for (int file = 0; file < 9; ++file) {
      put(kBackRank[file], file, 8);
      put(kPawn, file, 6);
    }
    put(kRook, 1, 7);
    put(kBishop, 7, 7);
  }
  return setup;
}

void check_piece_counts(const Setup& setup) {
  std::array<std::int64_t, kKing + 1> counts{};
  for (const Piece piece : setup.board) ++counts[unpromoted(type_of(piece))];
  for (const auto& hand : setup.hands) {
    for (const PieceType type : kHandOrder) {
      if (hand[type] < 0) throw Error("a hand has {} {}s", hand[type], kTypeNames[type]);
      counts[type] += hand[type];
    }
  }
  for (int type = kPawn; type <= kKing; ++type) {
    if (counts[type] > kPiecesInSet[type]) {
      throw Error("there are {} {}s, and a set has {}", counts[type], kTypeNames[type], kPiecesInSet[type]);
    }
  }
}

}  // namespace

Position::Position() {
  static const Position start(even_game());
  *this = start;
}

Position::Position(const Setup& setup) : move_number_(setup.move_number), board_(setup.board), mover_(setup.mover) {
  if (move_number_ < 1 || move_number_ > kMaxMoveNumber) {
    throw Error("the move number {} is not between 1 and {}", move_number_, kMaxMoveNumber);
  }
  check_piece_counts(setup);
  for (Square square = 0; square < kSquareCount; ++square) {
    const Piece piece = board_[square];
    if (piece == kNoPiece) continue;
    const Color color = color_of(piece);
    const PieceType type = type_of(piece);
    const int file = file_of(square);
    if (ranks_ahead(color, square) < dead_ranks(type)) {
      throw Error("{}'s {} on {}{:c} can never move", color_name(color), kTypeNames[type], file + 1,
                  'a' + rank_of(square));
    }
    if (type == kPawn && (pieces(color, kPawns) & Bitboard::of_file(file))) {
      throw Error("{} has two pawns on file {}", color_name(color), file + 1);
    }
    if (type == kKing) {
      if (kings_[color] != kNoSquare) throw Error("{} has two kings", color_name(color));
      kings_[color] = static_cast<std::uint8_t>(square);
    }
    toggle(piece, square);
  }
  for (const Color color : {kBlack, kWhite}) {
    for (const PieceType type : kHandOrder) hands_[color].add(type, setup.hands[color][type]);
  }
  if (mover_ == kWhite) board_key_ ^= kWhiteToMoveKey;

  const Color waiting = opponent(mover_);
  if (kings_[waiting] != kNoSquare && attackers(mover_, kings_[waiting], occupied())) {
    throw Error("{} is in check, but it is {}'s turn", color_name(waiting), color_name(mover_));
  }
  find_checkers();
  if (checkers_.count() > 2) throw Error("{} is in check from {} pieces", color_name(mover_), checkers_.count());
  // In a double check one check is discovered, so it must come from a distance.
  if (checkers_.more_than_one() &&
      !(checkers_ & aligned_sliders(waiting, kings_[mover_]) & ~king_attacks(kings_[mover_]))) {
    throw Error("{} is in a double check that no move can have given", color_name(mover_));
  }
}

Setup Position::setup() const {
  Setup setup{.board = board_, .mover = mover_, .move_number = move_number_};
  for (const Color color : {kBlack, kWhite}) {
    for (const PieceType type : kHandOrder) setup.hands[color][type] = hands_[color].count(type);
  }
  return setup;
}

Bitboard Position::king_shields(Color color) const {
  const Square king = kings_[color];
  if (king == kNoSquare) return {};
  Bitboard shields;
  aligned_sliders(opponent(color), king).for_each([&](Square slider) {
    const Bitboard blockers = between(king, slider) & occupied();
    if (!blockers.more_than_one()) shields |= blockers;
  });
  return shields;
}

inline void Position::toggle(Piece piece, Square square) {
  const Bitboard bit = Bitboard::of(square);
  by_color_[color_of(piece)] ^= bit;
  by_group_[kGroupOf[type_of(piece)]] ^= bit;
  if (type_of(piece) >= kHorse) by_group_[kKingMovers] ^= bit;
  board_key_ ^= kPieceKeys[piece][square];
}

inline void Position::find_checkers() {
  checkers_ = kings_[mover_] == kNoSquare ? Bitboard{} : attackers(opponent(mover_), kings_[mover_], occupied());
}

[[gnu::flatten]] void Position::play(Move move) {
  const Square to = move.to();
  Piece piece = kNoPiece;
  if (move.is_drop()) {
    piece = make_piece(mover_, move.dropped());
    hands_[mover_].remove(move.dropped());
  } else {
    piece = board_[move.from()];
    toggle(piece, move.from());
    board_[move.from()] = kNoPiece;
    if (const Piece captured = board_[to]; captured != kNoPiece) {
      toggle(captured, to);
      hands_[mover_].add(unpromoted(type_of(captured)));
    }
    if (move.promotes()) piece = make_piece(mover_, promoted(type_of(piece)));
    if (type_of(piece) == kKing) kings_[mover_] = static_cast<std::uint8_t>(to);
  }
  toggle(piece, to);
  board_[to] = piece;
  mover_ = opponent(mover_);
  board_key_ ^= kWhiteToMoveKey;
  ++move_number_;
  find_checkers();
}

int count_pieces(const Position& position) {
  int count = position.occupied().count();
  for (const PieceType type : kHandOrder)
    count += position.hand(kBlack).count(type) + position.hand(kWhite).count(type);
  return count;
}

}  // namespace tokin
