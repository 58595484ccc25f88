#include "match/match.h"

#include <spdlog/spdlog.h>

#include "match/boards.h"
#include "match/match_folder.h"
#include "match/report.h"

namespace tokin::match {

Standings play_match(const Settings& settings, const std::function<bool()>& interrupted) {
  Boards boards(settings);
  MatchFolder folder(settings);
  Standings standings(settings);
  boards.resume(folder, kMatchPair, /*is_due=*/true, [&](const PlayedGame& game) { standings.add(game); });
  if (standings.games() != 0) {
    spdlog::info("resuming after {} game(s): {}", standings.games(), score_line(standings.scoreboard()));
  }

  const auto goes_on = [&](const PlayedGame& game) {
    standings.add(game);
    spdlog::info("{}/{}: {} | {}", standings.games(), settings.games, score_line(standings.scoreboard()),
                 verdict_line(game));
    return !standings.is_decided();
  };
  const std::exception_ptr failure = standings.is_decided() ? nullptr : boards.play(folder, interrupted, goes_on);
  standings.set_profiles(folder.profiles());
  if (standings.games() != 0) folder.save_report(match_report(settings, folder, standings));
  if (failure) std::rethrow_exception(failure);
  return standings;
}

}  // namespace tokin::match
