#include "match/report.h"

#include <nlohmann/json.hpp>

#include "engine/formats/sfen.h"
#include "io/html.h"
#include "match/standings.h"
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
          {"blackSide", side_playing(kBlack, game.index)},
          {"points", game.points_of_first()},
          {"reason", game.reason},
          {"start", to_sfen(game.record.start)},
          {"moves", to_usi(moves)},
          {"scores", std::move(scores)},
          {"times", std::move(times)}};
}

}  // namespace

std::string report_page(const Settings& settings, const MatchFolder& folder) {
  const auto& profiles = folder.profiles();
  Standings standings(settings);
  standings.set_profiles(profiles);
  Json games = Json::array();
  Json history = Json::array();
  const std::vector<int> saved = folder.saved_games();
  const std::size_t stride = saved.size() / kPointsInEloChart + 1;
  for (std::size_t count = 1; count <= saved.size(); ++count) {
    const PlayedGame game = folder.load(saved[count - 1]);
    standings.add(game);
    if (count <= kMaxReportedGames) games.push_back(reported_game(game));
    if ((saved.size() - count) % stride != 0) continue;
    const measure::Strength strength = standings.scoreboard().strength();
    history.push_back({{"games", count}, {"elo", strength.elo}, {"low", strength.low}, {"high", strength.high}});
  }
  const Json data = {{"summary", standings.json()},
                     {"conditions", conditions_of(settings)},
                     {"options", Json::array({profiles[0].options, profiles[1].options})},
                     {"history", std::move(history)},
                     {"games", std::move(games)}};
  return page_with_data(kReportHtml, data.dump());
}

}  // namespace tokin::match
