#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "engine/rules/position.h"

namespace tokin::mcts {

// A move with its logit, as nn/logit_codes.h stores it.
struct CodedMove {
  Move move;
  std::uint8_t code;
};

// Some of a position's legal moves, to be taken by falling logit, and between equals in the order of legal_moves().
class MoveRanking {
 public:
  MoveRanking(std::span<const Move> moves, std::span<const float> logits);

  // Leaving a pawn, bishop or rook unpromoted can only serve to avoid a mate by a pawn drop. A policy may still like
  // it, as it costs nothing where the piece is taken at once. This gives such a move the lowest logit, and the
  // promotion the higher of the two.
  void demote_declined_promotions(const Position& position);

  // Of all the moves.
  std::span<const std::uint8_t> codes() const { return std::span(codes_).first(moves_.size()); }
  int size() const { return size_; }
  // The move must still be among them.
  void leave_out(Move move);
  CodedMove take_best();
  // Faster than one at a time.
  template <class Visit>
  void take_all(Visit visit) {
    for (const std::uint32_t rank : sorted_ranks()) visit(move_of(rank));
  }

 private:
  std::uint32_t index_of(Move move) const;
  void set_code(std::uint32_t index, std::uint8_t code);
  std::span<const std::uint32_t> sorted_ranks();
  CodedMove move_of(std::uint32_t rank) const;

  std::span<const Move> moves_;
  int size_;
  std::array<std::uint8_t, kMaxLegalMoves> codes_;
  std::array<std::uint32_t, kMaxLegalMoves> ranks_;
};

// The likeliest of a node's untried moves. Only a few nodes in a hundred try more than these, so the others are not
// stored.
class Shortlist {
 public:
  static constexpr int kLength = 8;

  void fill(MoveRanking& untried);

  bool empty() const { return next_ == kLength; }
  // Whether there are untried moves that are not on it.
  bool is_partial() const { return rest_ != kNone; }
  // When it is empty, the last move's, which is at least as likely as the next.
  std::uint8_t next_code() const { return codes_[empty() ? kLength - 1 : next_]; }
  // Move{} beyond its end.
  Move peek(int place) const { return next_ + place < kLength ? moves_[next_ + place] : Move{}; }
  Move take() { return moves_[next_++]; }

  bool is_renewing() const { return rest_ == kRenewing; }
  void begin_renewal() { rest_ = kRenewing; }
  void cancel_renewal() { rest_ = kUnknown; }

 private:
  enum Rest : std::uint8_t { kNone, kUnknown, kRenewing };

  // The list runs from `next_` to the end of these.
  std::array<Move, kLength> moves_{};
  std::array<std::uint8_t, kLength> codes_{};
  std::uint8_t next_ = kLength;
  Rest rest_ = kNone;
};

}  // namespace tokin::mcts
