#pragma once

#include <string>

#include "match/cross_table.h"

namespace tokin::match {

// Further games count in every figure, but have no board: the page would grow too slow.
constexpr int kMaxReportedGames = 5'000;

// Each is one HTML page that needs no other file, with the games in the folder.
std::string match_report(const Settings& settings, const Folder& folder, const Standings& standings);
std::string tournament_report(const Settings& settings, const Folder& folder, const CrossTable& table);

}  // namespace tokin::match
