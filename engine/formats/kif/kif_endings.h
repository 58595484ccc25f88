#pragma once

#include <optional>
#include <string_view>

#include "engine/formats/record.h"

// How KIF and KI2 say that a game ended. `position` is the last one.
namespace tokin {

struct KifEnding {
  // Empty for a game that was broken off.
  std::optional<Outcome> outcome;
};

// A word in place of a move, such as 投了.
std::optional<KifEnding> take_kif_ending(std::string_view& text, const Position& position);

// A sentence, such as "時間切れにより先手の勝ち" or "千日手", which may name the record's players. Empty if it is not
// understood.
std::optional<KifEnding> read_kif_verdict(std::string_view text, const GameRecord& record, const Position& position);

// What the record's headers 勝者, 敗者, 結果, 勝敗 and 結末 say.
std::optional<Outcome> outcome_in_kif_headers(const GameRecord& record, const Position& position);

}  // namespace tokin
