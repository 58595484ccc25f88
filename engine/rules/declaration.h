#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/rules/position.h"

namespace tokin {

// How far one side is from winning by declaration under the 27-point rule.
struct EnteringKing {
  bool king_in_zone;
  // Negative once the side is past the requirement.
  int pieces_lacking;
  int points_lacking;
};

EnteringKing entering_king(const Position& position, Color color);

// How an entered king can win. A declaration takes 31 points under the 24-point rule; under the 27-point rule it takes
// 28 of Black and 27 of White. The handicap rules count the pieces that are out of play for White, who gave them up.
enum class EnteringKingRule : std::uint8_t { kNone, k24Points, k24PointsHandicap, k27Points, k27PointsHandicap, kTry };

// In the same order, as YaneuraOu's option spells them.
constexpr std::array<std::string_view, 6> kEnteringKingRuleNames = {"NoEnteringKing", "CSARule24",  "CSARule24H",
                                                                    "CSARule27",      "CSARule27H", "TryRule"};
// The option's default: a declaration under it is valid on every server.
constexpr EnteringKingRule kDefaultEnteringKingRule = EnteringKingRule::k27Points;
// For matches, self-play and records.
constexpr EnteringKingRule kRefereeEnteringKingRule = EnteringKingRule::k27PointsHandicap;

std::optional<EnteringKingRule> entering_king_rule_named(std::string_view name);

// Never under the try rule, which has no declarations.
bool can_declare_win(const Position& position, EnteringKingRule rule = kRefereeEnteringKingRule);

// Under the try rule, the king's legal step to the square on which the other king starts, which wins. Otherwise Move{}.
Move winning_try(const Position& position, EnteringKingRule rule);

}  // namespace tokin
