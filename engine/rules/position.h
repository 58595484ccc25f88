#pragma once

#include <array>
#include <cstdint>

#include "engine/rules/attacks.h"
#include "engine/rules/hand.h"
#include "engine/rules/move.h"

namespace tokin {

// A position as a file describes it, not yet checked.
struct Setup {
  std::array<Piece, kSquareCount> board{};
  // By colour and piece type.
  std::array<std::array<int, kGold + 1>, 2> hands{};
  Color mover = kBlack;
  int move_number = 1;

  bool operator==(const Setup&) const = default;
};

// Pieces that move alike. A horse is in two groups, a dragon too.
enum PieceGroup { kPawns, kLances, kKnights, kSilvers, kGoldMovers, kDiagonalSliders, kStraightSliders, kKingMovers };

// Board, hands and side to move, with no history. It is small enough that searches copy it instead of undoing moves.
class Position {
 public:
  // The start of an even game.
  Position();
  // Throws Error with the reason if the position is impossible. Pieces may be missing, as in handicap games, and so
  // may kings, as in mating problems.
  explicit Position(const Setup& setup);

  Setup setup() const;

  Color mover() const { return mover_; }
  // The number of the move about to be played: 1 at the start.
  int move_number() const { return move_number_; }
  Piece piece_on(Square square) const { return board_[square]; }
  Hand hand(Color color) const { return hands_[color]; }
  // kNoSquare for a side without a king.
  Square king_square(Color color) const { return kings_[color]; }

  Bitboard occupied() const { return by_color_[kBlack] | by_color_[kWhite]; }
  Bitboard pieces(Color color) const { return by_color_[color]; }
  Bitboard pieces(PieceGroup group) const { return by_group_[group]; }
  Bitboard pieces(Color color, PieceGroup group) const { return by_color_[color] & by_group_[group]; }

  Bitboard checkers() const { return checkers_; }
  bool in_check() const { return static_cast<bool>(checkers_); }
  // The pieces of `color` that attack `square`, with sliders blocked by `blockers`.
  Bitboard attackers(Color color, Square square, Bitboard blockers) const;
  // The pieces of either side that stand alone between the king of `color` and an enemy slider.
  Bitboard king_shields(Color color) const;

  // Hashes: of the board and the side to move, and of those with both hands.
  std::uint64_t board_key() const { return board_key_; }
  std::uint64_t key() const;

  // The move must be legal.
  void play(Move move);
  Position after(Move move) const {
    Position next = *this;
    next.play(move);
    return next;
  }

 private:
  // The sliders of `color` that would attack the square on an empty board.
  Bitboard aligned_sliders(Color color, Square square) const;
  void toggle(Piece piece, Square square);
  void find_checkers();

  std::array<Bitboard, 2> by_color_{};
  std::array<Bitboard, kKingMovers + 1> by_group_{};
  Bitboard checkers_;
  std::uint64_t board_key_ = 0;
  std::array<Hand, 2> hands_{};
  int move_number_ = 1;
  std::array<Piece, kSquareCount> board_{};
  std::array<std::uint8_t, 2> kings_ = {kNoSquare, kNoSquare};
  Color mover_ = kBlack;
};

// On the board and in both hands. An even game has kPiecesInGame.
constexpr int kPiecesInGame = 40;
int count_pieces(const Position& position);

inline Bitboard Position::attackers(Color color, Square square, Bitboard blockers) const {
  // A piece attacks the square exactly when the same piece of the other side would attack it from there.
  const Color other = opponent(color);
  Bitboard found;
  if (neighbourhood(square) & pieces(color)) {
    found =
        ((step_attacks(other, kPawn, square) & pieces(kPawns)) |
         (step_attacks(other, kKnight, square) & pieces(kKnights)) |
         (step_attacks(other, kSilver, square) & pieces(kSilvers)) |
         (step_attacks(other, kGold, square) & pieces(kGoldMovers)) | (king_attacks(square) & pieces(kKingMovers))) &
        pieces(color);
  }
  aligned_sliders(color, square).for_each([&](Square slider) {
    if (!(between(square, slider) & blockers)) found |= Bitboard::of(slider);
  });
  return found;
}

inline Bitboard Position::aligned_sliders(Color color, Square square) const {
  return ((step_attacks(opponent(color), kLance, square) & pieces(kLances)) |
          (step_attacks(color, kBishop, square) & pieces(kDiagonalSliders)) |
          (step_attacks(color, kRook, square) & pieces(kStraightSliders))) &
         pieces(color);
}

inline std::uint64_t Position::key() const {
  std::uint64_t hands = std::uint64_t{hands_[kBlack].bits()} << 32 | hands_[kWhite].bits();
  hands = (hands ^ hands >> 29) * 0xBF58476D1CE4E5B9ULL;
  return board_key_ ^ hands ^ hands >> 32;
}

}  // namespace tokin
