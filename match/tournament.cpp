#include "match/tournament.h"

#include <spdlog/spdlog.h>

#include "match/boards.h"
#include "match/report.h"
#include "match/tournament_folder.h"

namespace tokin::match {

CrossTable play_tournament(const Settings& settings, const std::function<bool()>& interrupted) {
  const int engines = static_cast<int>(settings.engines.size());
  const int pairs = settings.gauntlet ? engines - 1 : engines * (engines - 1) / 2;
  if (std::int64_t{pairs} * settings.games > kMaxTournamentGames) {
    throw Error("{} pairs with --games {} each make more than {} games", pairs, settings.games, kMaxTournamentGames);
  }
  Boards boards(settings);
  TournamentFolder folder(settings);
  CrossTable table(settings);
  for (int one = 0; one < engines; ++one) {
    for (int other = one + 1; other < engines; ++other) {
      const bool is_due = one == 0 || !settings.gauntlet;
      boards.resume(folder, folder.pair_of(one, other), is_due, [&](const PlayedGame& game) { table.add(game); });
    }
  }
  table.expect_games(table.games() + boards.games_left());
  if (table.games() != 0)
    spdlog::info("resuming after {} game(s), with {} to play", table.games(), boards.games_left());

  const std::exception_ptr failure = boards.play(folder, interrupted, [&](const PlayedGame& game) {
    table.add(game);
    spdlog::info("{}/{}: {} against {} {} | {}", table.games(), table.expected_games(),
                 settings.engines[game.pair[0]].name, settings.engines[game.pair[1]].name,
                 score_line(table.matches().at(game.pair)), verdict_line(game));
    return true;
  });
  table.finish(folder);
  if (table.games() != 0) folder.save_report(tournament_report(settings, folder, table));
  if (failure) std::rethrow_exception(failure);
  return table;
}

}  // namespace tokin::match
