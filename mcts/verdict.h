#pragma once

#include <algorithm>
#include <cstdint>

namespace tokin::mcts {

// What is known of a position or a move without the network, from the mover's view. A verdict is proven, or only
// assumed: the result of a repetition if neither side deviates. An assumed one ends a playout, but never propagates.
class Verdict {
 public:
  enum Kind : std::uint8_t { kOpen, kWin, kLoss, kDraw };

  constexpr Verdict() = default;
  // These two make a win or a loss.
  static constexpr Verdict proven(Kind kind, int plies = 0) { return {kind, true, std::min(plies, kMostPlies)}; }
  static constexpr Verdict assumed(Kind kind) { return {kind, false, 0}; }
  // A draw carries its value, as that depends on the side that brought it about.
  static constexpr Verdict proven_draw(int per_mille) { return {kDraw, true, per_mille}; }
  static constexpr Verdict assumed_draw(int per_mille) { return {kDraw, false, per_mille}; }

  constexpr Kind kind() const { return static_cast<Kind>(kind_); }
  constexpr bool is_open() const { return kind() == kOpen; }
  constexpr bool is_proven() const { return is_proven_ != 0; }
  constexpr bool is_assumed() const { return !is_open() && !is_proven(); }
  constexpr bool proves(Kind wanted) const { return is_proven() && kind() == wanted; }
  // To the end of a proven win or loss. A declaration counts as a move.
  constexpr int plies() const { return kind() == kDraw ? 0 : number_; }

  constexpr float value() const {
    return kind() == kDraw ? static_cast<float>(number_) / 1000 : kind() == kWin ? 1.0F : 0.0F;
  }

  // The verdict on the move that leads to a position with this one.
  constexpr Verdict one_ply_earlier() const {
    if (is_open()) return {};
    if (kind() == kDraw) return {kDraw, is_proven(), 1000 - number_};
    const Kind turned = kind() == kWin ? kLoss : kWin;
    return is_proven() ? proven(turned, plies() + 1) : assumed(turned);
  }

  constexpr bool operator==(const Verdict&) const = default;

 private:
  static constexpr int kMostPlies = (1 << 13) - 1;

  constexpr Verdict(Kind kind, bool is_proven, int number)
      : kind_(kind), is_proven_(static_cast<std::uint16_t>(is_proven)), number_(static_cast<std::uint16_t>(number)) {}

  std::uint16_t kind_ : 2 = kOpen;
  std::uint16_t is_proven_ : 1 = 0;
  // The plies of a win or a loss, or a draw's value per mille.
  std::uint16_t number_ : 13 = 0;
};

}  // namespace tokin::mcts
