#pragma once

#include <algorithm>
#include <cstdint>

namespace tokin::mcts {

// What is known of a position or a move without the network, from the mover's view.
class Verdict {
 public:
  enum Kind : std::uint8_t { kOpen, kWin, kLoss, kDraw };

  constexpr Verdict() = default;
  static constexpr Verdict proven(Kind kind, int plies = 0) { return {kind, true, std::min(plies, kMostPlies)}; }
  // Where a repetition leads if nobody deviates. Somebody may, so it ends a playout but proves nothing.
  static constexpr Verdict assumed(Kind kind) { return {kind, false, 0}; }

  constexpr Kind kind() const { return static_cast<Kind>(kind_); }
  constexpr bool is_open() const { return kind() == kOpen; }
  constexpr bool is_proven() const { return is_proven_ != 0; }
  constexpr bool proves(Kind wanted) const { return is_proven() && kind() == wanted; }
  // To the end of a proven game. A declaration counts as a move.
  constexpr int plies() const { return plies_; }

  constexpr float value(float draw_value) const { return kind() == kDraw ? draw_value : kind() == kWin ? 1.0F : 0.0F; }

  // Of the move that leads to a position with this verdict.
  constexpr Verdict one_ply_earlier() const {
    if (is_open()) return {};
    const Kind turned = kind() == kDraw ? kDraw : kind() == kWin ? kLoss : kWin;
    return is_proven() ? proven(turned, plies() + 1) : assumed(turned);
  }

  constexpr bool operator==(const Verdict&) const = default;

 private:
  static constexpr int kMostPlies = (1 << 13) - 1;

  constexpr Verdict(Kind kind, bool is_proven, int plies)
      : kind_(kind), is_proven_(static_cast<std::uint16_t>(is_proven)), plies_(static_cast<std::uint16_t>(plies)) {}

  std::uint16_t kind_ : 2 = kOpen;
  std::uint16_t is_proven_ : 1 = 0;
  std::uint16_t plies_ : 13 = 0;
};

}  // namespace tokin::mcts
