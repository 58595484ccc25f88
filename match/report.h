#pragma once

#include <string>

#include "match/folder.h"

namespace tokin::match {

// Later games count in every figure, but have no board: the page would grow too slow.
constexpr int kMaxReportedGames = 5'000;

// One HTML page that needs no other file, from the games in the folder.
std::string report_page(const Settings& settings, const MatchFolder& folder);

}  // namespace tokin::match
