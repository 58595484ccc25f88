#pragma once

#include <optional>
#include <string_view>

#include "engine/rules/referee.h"

// How KIF and KI2 say that a game ended. `position` is the last one.
namespace tokin {

struct KifEnding {
  // Empty for a game that was broken off.
  std::optional<Outcome> outcome;
};

// A word in place of a move, such as 投了.
std::optional<KifEnding> take_kif_ending(std::string_view& text, const Position& position);

// A sentence, such as "時間切れにより先手の勝ち" or "千日手". Empty if it is not understood.
std::optional<KifEnding> read_kif_verdict(std::string_view text, const Position& position);

}  // namespace tokin
