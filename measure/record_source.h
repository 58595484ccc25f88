#pragma once

#include <functional>

#include "engine/formats/record.h"

namespace tokin::measure {

// Fills in the next game, or returns false at the end.
using RecordSource = std::function<bool(GameRecord&)>;

}  // namespace tokin::measure
