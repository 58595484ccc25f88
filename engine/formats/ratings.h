#pragma once

#include <optional>

#include "engine/formats/record.h"

namespace tokin {

// The rating that a header such as 先手レーティング gives a player, or else a name such as "one(1620)".
std::optional<double> rating_in_text(const GameRecord& record, Color color);

}  // namespace tokin
