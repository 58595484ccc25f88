#pragma once

#include <functional>

#include "match/standings.h"

namespace tokin::match {

// Plays the games that the folder lacks, saves each as it ends, logs the score, and writes the report. It returns
// early, giving up the games in progress, once the SPRT is decided or `interrupted` says so. The standings refer to
// `settings`.
Standings play_match(const Settings& settings, const std::function<bool()>& interrupted);

}  // namespace tokin::match
