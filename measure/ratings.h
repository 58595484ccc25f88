#pragma once

#include <limits>
#include <span>
#include <vector>

// Ratings of many engines, fitted to all their games at once. docs/matches.md states the method.
namespace tokin::measure {

struct RatedGame {
  // The two engines, from 0.
  int first;
  int second;
  // From 0. Games with the same opening may be alike, and those of the same two engines are a pair.
  int opening;
  // The first engine's: 0, 0.5 or 1.
  float points;
};

struct Rating {
  // Always finite.
  double elo = 0;
  // The 95% interval. An end is infinite if no game bounds it, as for an engine that won them all.
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  // From 0. Ratings compare only within a group: engines that games link, directly or through others.
  int group = 0;
};

// By engine. A group's ratings average 0, less those of engines that won or lost every game against the rest.
std::vector<Rating> fit_ratings(int engines, std::span<const RatedGame> games);

}  // namespace tokin::measure
