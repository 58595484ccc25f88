#include "match/report.h"

#include <nlohmann/json.hpp>

#include "engine/formats/sfen.h"
#include "io/html.h"
#include "match/match_folder.h"
#include "report_html.h"

namespace tokin::match {
namespace {

constexpr std::size_t kPointsInEloChart = 400;

Json reported_game(const PlayedGame& game) {
  Json scores = Json::array();
  Json times = Json::array();
  std::vector<Move> moves;
  for (const RecordedMove& move : game.record.moves) {
    const int sign = game.record.mover_at(moves.size()) == kBlack ? 1 : -1;
    scores.push_back(move.score ? Json(sign * *move.score) : Json());
    times.push_back(move.milliseconds ? Json(*move.milliseconds) : Json());
    moves.push_back(move.move);
  }
  return {{"number", game.index + 1},
          {"pair", game.pair},
          {"blackSide", side_playing(kBlack, game.index)},
          {"points", game.points_of_first()},
          {"reason", game.reason},
          {"start", to_sfen(game.record.start)},
          {"moves", to_usi(moves)},
          {"scores", std::move(scores)},
          {"times", std::move(times)}};
}

// `data` has the summary and the games, in which an engine is known by its place in "engines".
std::string report_page(const Settings& settings, const Folder& folder, Json data) {
  data["conditions"] = common_conditions(settings);
  for (std::size_t engine = 0; engine < settings.engines.size(); ++engine) {
    const EngineProfile& profile = folder.profiles()[engine];
    data["engines"].push_back({{"name", profile.name.empty() ? settings.engines[engine].name : profile.name},
                               {"conditions", engine_conditions(settings.engines[engine])},
                               {"options", profile.options}});
  }
  return page_with_data(kReportHtml, data.dump());
}

}  // namespace

std::string match_report(const Settings& settings, const Folder& folder, const Standings& standings) {
  measure::Scoreboard scoreboard;
  Json games = Json::array();
  Json history = Json::array();
  const std::vector<int> saved = folder.saved_games(kMatchPair);
  const std::size_t stride = saved.size() / kPointsInEloChart + 1;
  for (std::size_t count = 1; count <= saved.size(); ++count) {
    const PlayedGame game = folder.load(kMatchPair, saved[count - 1]);
    scoreboard.add(game.index, game.points_of_first());
    if (count <= kMaxReportedGames) games.push_back(reported_game(game));
    if ((saved.size() - count) % stride != 0) continue;
    const measure::Strength strength = scoreboard.strength();
    history.push_back({{"games", count}, {"elo", strength.elo}, {"low", strength.low}, {"high", strength.high}});
  }
  return report_page(settings, folder,
                     {{"summary", standings.json()}, {"history", std::move(history)}, {"games", std::move(games)}});
}

std::string tournament_report(const Settings& settings, const Folder& folder, const CrossTable& table) {
  Json games = Json::array();
  for (const auto& match : table.matches()) {
    std::vector<int> saved = folder.saved_games(match.first);
    // Every pair has its share of the boards.
    saved.resize(std::min(saved.size(), std::max<std::size_t>(1, saved.size() * kMaxReportedGames / table.games())));
    for (const int index : saved) games.push_back(reported_game(folder.load(match.first, index)));
  }
  return report_page(settings, folder, {{"summary", table.json()}, {"games", std::move(games)}});
}

}  // namespace tokin::match
