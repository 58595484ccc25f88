#pragma once

#include <functional>

#include "match/cross_table.h"

namespace tokin::match {

// As play_match(), for every pair of engines or, in a gauntlet, for the first engine's pairs. The saved games of other
// pairs count too. The engines' names must differ.
CrossTable play_tournament(const Settings& settings, const std::function<bool()>& interrupted);

}  // namespace tokin::match
