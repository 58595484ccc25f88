#include "match/cross_table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "io/encoding.h"
#include "io/files.h"

namespace tokin::match {

void CrossTable::add(const PlayedGame& game) {
  games_.push_back({game.pair[0], game.pair[1], game.index / 2, game.points_of_first()});
  matches_[game.pair].add(game.index, game.points_of_first());
  usage_.add(game);
  const bool is_forfeit = game.ending == "time_up" || game.ending == "illegal_move" || game.ending == "abnormal";
  for (const Color color : {kBlack, kWhite}) {
    Entrant& entrant = entrants_[game.engine_playing(color)];
    entrant.results.add(points_for(color, game.result));
    if (is_forfeit && game.result != win_for(color)) ++entrant.forfeits;
  }
}

void CrossTable::finish(const Folder& folder) {
  profiles_ = folder.profiles();
  for (const auto& match : matches_) match_folders_[match.first] = path_text(folder.games_folder(match.first));
  const std::vector<measure::Rating> ratings = measure::fit_ratings(static_cast<int>(entrants_.size()), games_);
  for (std::size_t engine = 0; engine < ratings.size(); ++engine) entrants_[engine].rating = ratings[engine];
  ranking_.resize(ratings.size());
  std::iota(ranking_.begin(), ranking_.end(), 0);
  // Rounded, so that equals keep the order in which they were named.
  std::ranges::stable_sort(ranking_, {}, [&](int engine) {
    return std::tuple(entrants_[engine].results.games() == 0, ratings[engine].group,
                      std::round(-100 * ratings[engine].elo));
  });
}

std::vector<std::string> CrossTable::warnings() const {
  std::vector<std::string> sentences;
  std::map<int, std::vector<std::string>> groups;
  for (const int engine : ranking_) {
    const Entrant& entrant = entrants_[engine];
    groups[entrant.rating.group].push_back(settings_.engines[engine].name);
    if (entrant.forfeits == 0) continue;
    sentences.push_back(fmt::format("{} lost {} of its {} games on time, by an illegal move or by a crash.",
                                    subject_of(settings_.engines[engine]), entrant.forfeits, entrant.results.games()));
  }
  if (groups.size() > 1) {
    std::vector<std::string> lists;
    lists.reserve(groups.size());
    for (const auto& group : groups) lists.push_back(fmt::format("({})", fmt::join(group.second, ", ")));
    sentences.push_back(
        fmt::format("No games link these groups, so ratings compare only within each: {}.", fmt::join(lists, " ")));
  }
  std::ranges::copy(usage_.warnings(profiles_), std::back_inserter(sentences));
  return sentences;
}

std::string CrossTable::cell(int engine, int opponent) const {
  for (const Pair pair : {Pair{engine, opponent}, Pair{opponent, engine}}) {
    const auto match = matches_.find(pair);
    if (match == matches_.end()) continue;
    const measure::Results& results = match->second.total();
    return fmt::format("{}/{}", pair[0] == engine ? results.points() : results.games() - results.points(),
                       results.games());
  }
  return "-";
}

std::string CrossTable::text() const {
  std::vector<std::string> names;
  std::vector<std::string> cells;
  for (int engine = 0; engine < std::ssize(entrants_); ++engine) {
    names.push_back(settings_.engines[engine].name);
    for (const int opponent : ranking_) cells.push_back(cell(engine, opponent));
  }
  const std::size_t width = column_width("Engine", names);
  const std::size_t cell_width = column_width("100", cells) + 2;

  std::string ratings = fmt::format("{:>3}  {:<{}}{:>8}{:>17}{:>8}{:>7}{:>7}{:>8}\n", "", "Engine", width, "Elo",
                                    "95% interval", "games", "wins", "draws", "losses");
  std::string points = fmt::format("{:>3}  {:<{}}", "", "Points", width);
  for (std::size_t rank = 1; rank <= ranking_.size(); ++rank) points += fmt::format("{:>{}}", rank, cell_width);
  for (int rank = 1; const int engine : ranking_) {
    const auto& [results, forfeits, rating] = entrants_[engine];
    const std::string label = fmt::format("{:>3}  {:<{}}", rank++, names[engine], width);
    ratings += fmt::format("{}{:>+8}{:>17}{:>8}{:>7}{:>7}{:>8}\n", label, std::lround(rating.elo),
                           fmt::format("[{:+.0f}, {:+.0f}]", rating.low, rating.high), results.games(), results.wins,
                           results.draws, results.losses);
    points += '\n' + label;
    for (const int opponent : ranking_) points += fmt::format("{:>{}}", cell(engine, opponent), cell_width);
  }
  return fmt::format("{}{}\n{}\n\n{}", ratings, warnings_text(warnings()), points, usage_.table(names));
}

Json CrossTable::json() const {
  Json ratings = Json::array();
  for (const int engine : ranking_) {
    const auto& [results, forfeits, rating] = entrants_[engine];
    // An infinite bound is written as null.
    Json object = {{"name", settings_.engines[engine].name},
                   {"elo", rating.elo},
                   {"elo_low", rating.low},
                   {"elo_high", rating.high},
                   {"group", rating.group + 1},
                   {"games", results.games()},
                   {"points", results.points()}};
    object.update(results_json(results));
    object["forfeits"] = forfeits;
    object.update(usage_.json(engine));
    ratings.push_back(std::move(object));
  }
  Json matches = Json::array();
  for (const auto& [pair, scoreboard] : matches_) {
    Json object = {{"first", settings_.engines[pair[0]].name}, {"second", settings_.engines[pair[1]].name}};
    object.update(score_json(scoreboard));
    object["folder"] = to_utf8(match_folders_.at(pair));
    matches.push_back(std::move(object));
  }
  return {
      {"games", games()}, {"ratings", std::move(ratings)}, {"matches", std::move(matches)}, {"warnings", warnings()}};
}

}  // namespace tokin::match
