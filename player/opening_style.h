#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "engine/rules/game.h"

// Steers the opening by limiting the moves that a search may choose from.
namespace tokin::player {

enum class OpeningStyle : std::uint8_t { kAny, kStaticRook, kRangingRook };
// In the same order.
constexpr std::array<std::string_view, 3> kOpeningStyleNames = {"any", "static_rook", "ranging_rook"};

// kAny for an unknown name.
OpeningStyle opening_style_named(std::string_view name);

// The legal moves that suit the style. Empty if all may be played: after the opening, and wherever tactics come first.
std::vector<Move> moves_in_style(const Game& game, OpeningStyle style);

}  // namespace tokin::player
