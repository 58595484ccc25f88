#include "match/time_control.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tokin::match {

std::int64_t TimeControl::time_due(std::int64_t moves) const {
  // Even a cautious engine spreads its main time over no more moves than this.
  constexpr std::int64_t kMovesOfALongGame = 100;
  if (nodes != 0) return 0;
  return std::max(moves * byoyomi, moves * increment + time * std::min(moves, kMovesOfALongGame) / kMovesOfALongGame);
}

std::string TimeControl::describe() const {
  std::vector<std::string> parts;
  if (time != 0) parts.push_back(fmt::format("{} s", time / 1000.0));
  if (byoyomi != 0) parts.push_back(fmt::format("{} s byoyomi", byoyomi / 1000.0));
  if (increment != 0) parts.push_back(fmt::format("{} s increment", increment / 1000.0));
  if (nodes != 0) parts.push_back(fmt::format("{} nodes", nodes));
  return parts.empty() ? "bare go" : fmt::format("{}", fmt::join(parts, " + "));
}

GameClock::GameClock(const std::array<TimeControl, 2>& controls)
    : controls_(controls), left_{controls[kBlack].time, controls[kWhite].time} {}

usi::Go GameClock::go(Color mover, std::int64_t spent) const {
  const TimeControl& own = controls_[mover];
  usi::Go go;
  if (own.nodes != 0) go.nodes = own.nodes;
  if (!own.has_clock()) return go;
  // Engines expect either byoyomi or both increments, never a mixture.
  if (own.increment == 0) go.clock.byoyomi = own.byoyomi;
  for (const Color color : {kBlack, kWhite}) {
    go.clock.time[color] = std::max<std::int64_t>(0, left_[color] - (color == mover ? spent : 0));
    if (own.increment != 0) go.clock.increment[color] = controls_[color].increment;
  }
  return go;
}

std::optional<std::int64_t> GameClock::available(Color mover) const {
  const TimeControl& own = controls_[mover];
  if (!own.has_clock()) return std::nullopt;
  return left_[mover] + own.increment + own.byoyomi;
}

void GameClock::charge(Color mover, std::int64_t milliseconds) {
  left_[mover] = std::max<std::int64_t>(0, left_[mover] + controls_[mover].increment - milliseconds);
}

}  // namespace tokin::match
