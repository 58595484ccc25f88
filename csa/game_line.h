#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/formats/record.h"

namespace tokin::csa {

// A line that the server sends during a game. A game ends with its reason, such as #RESIGN, and then the verdict.
struct GameLine {
  enum class Kind : std::uint8_t { kMove, kReason, kWin, kLoss, kDraw, kSuspended, kRemark, kStray };

  Kind kind = Kind::kStray;
  // Of kMove: a legal move, and the units of time that it took if the server says.
  Move move{};
  std::optional<std::uint32_t> units{};
  // Of kReason.
  Ending ending = Ending::kUnknown;
};

// Never fails. An illegal move is a stray line: a server may pass one on before it declares the foul.
GameLine parse_game_line(const Position& position, std::string_view line);

}  // namespace tokin::csa
