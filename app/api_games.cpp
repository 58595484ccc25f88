#include <algorithm>
#include <set>

#include "app/api.h"
#include "app/pasted_games.h"
#include "engine/formats/kif/kif.h"
#include "engine/formats/kif/kif_setup.h"
#include "engine/formats/kif/kif_writer.h"
#include "engine/formats/sfen.h"
#include "io/files.h"
#include "review/annotated_kif.h"
#include "review/page.h"

namespace tokin::app {
namespace {

bool is_in_play(const GameRecord& record) { return !record.outcome && opponent_in(record); }

// The page's data for the record as its file is now, with what a review of the same moves has found.
Json with_findings(GameRecord record, Json findings) {
  review::remove_annotations(record);
  std::erase_if(record.headers, describes_opponent);
  Json plain = review::page_data({std::move(record)});
  if (findings.is_null()) return plain;
  for (const char* key : {"names", "event", "headers", "comments", "ending_comment", "outcome"}) {
    findings[key] = std::move(plain[key]);
  }
  for (std::size_t ply = 0; ply < plain["moves"].size(); ++ply) {
    findings["moves"].at(ply)["comment"] = std::move(plain["moves"][ply]["comment"]);
  }
  // The same moves may have been reviewed with no result, or another.
  if (const Json& ply = findings["decisive_ply"];
      !ply.is_null() && findings["moves"].at(ply.get<std::size_t>() - 1)["color"] == findings["outcome"]["winner"]) {
    findings["decisive_ply"] = nullptr;
  }
  return findings;
}

}  // namespace

// Its `puzzles` are the user's own that are still to be solved.
Json Api::facts_about(const StoredGame& game) {
  const GameRecord& record = game.record;
  const std::optional<Color> side = parts_.notebook.side_in(record);
  const std::optional<Opponent> opponent = opponent_in(record);
  Json facts = {{"game", game.id},
                {"date", game.date},
                {"names", record.names},
                {"handicap", handicap_name(record.start)},
                {"plies", record.moves.size()},
                {"outcome", review::outcome_json(record.outcome)},
                {"side", side ? Json(*side) : Json()},
                {"asks_side", !parts_.notebook.has_side(record)},
                {"level", opponent ? Json(opponent->level) : Json()},
                {"is_in_play", is_in_play(record)},
                {"is_queued", parts_.queue.contains(record.key())},
                {"accuracy", nullptr},
                {"puzzles", Json::array()},
                {"solved", 0}};
  const std::optional<Json> summary = parts_.reviews.summary(record.key());
  if (!summary) return facts;
  facts["accuracy"] = summary->at("accuracy");
  int solved = 0;
  for (Json puzzle : summary->at("puzzles")) {
    if (puzzle.at("color") != facts["side"]) continue;
    if (parts_.notebook.is_solved(puzzle.at("id"))) {
      ++solved;
    } else {
      puzzle["last_miss"] = parts_.notebook.last_miss(puzzle.at("id"));
      facts["puzzles"].push_back(std::move(puzzle));
    }
  }
  facts["solved"] = solved;
  return facts;
}

Json Api::overview(const Json& /*request*/) {
  const std::scoped_lock lock(mutex_);
  Json games = Json::array();
  for (const StoredGame* game : parts_.store.games()) games.push_back(facts_about(*game));
  return {{"folder", path_text(parts_.store.folder())},
          {"preferences", parts_.notebook.preferences()},
          {"games", std::move(games)},
          {"problems", parts_.store.problems()}};
}

Json Api::set_preferences(const Json& request) {
  const std::scoped_lock lock(mutex_);
  parts_.notebook.set_preferences(request);
  return Json::object();
}

// Saves the games that are not in the folder yet, and starts their reviews. A position alone is not saved.
Json Api::paste(std::string_view bytes) {
  PastedGames pasted = read_pasted_games(bytes);
  Json result = {{"games", Json::array()}, {"position", nullptr}};
  std::set<std::uint64_t> keys;
  for (const GameRecord& record : pasted.records) keys.insert(record.key());

  const std::scoped_lock lock(mutex_);
  std::map<std::string, std::string> ids_by_text;
  for (const StoredGame* game : parts_.store.games()) {
    if (keys.contains(game->record.key())) ids_by_text[to_kif(game->record)] = game->id;
  }
  for (const GameRecord& record : pasted.records) {
    if (record.moves.empty()) {
      if (result["position"].is_null()) result["position"] = to_sfen(record.start);
      continue;
    }
    // As it would read back, since KIF has no place for some of what CSA says.
    std::string& id = ids_by_text[to_kif(parse_kif(to_kif(record)))];
    if (id.empty()) id = parts_.store.add(record).id;
    result["games"].push_back(id);
    if (!parts_.reviews.summary(record.key())) parts_.queue.add(parts_.store.game(id).record, /*is_urgent=*/false);
  }
  result["warnings"] = pasted.warnings;
  return result;
}

Json Api::remove(const Json& request) {
  const std::scoped_lock lock(mutex_);
  const StoredGame game = parts_.store.game(request.at("game"));
  parts_.store.remove(game.id);
  parts_.queue.drop(game.record.key());
  return Json::object();
}

Json Api::set_side(const Json& request) {
  const Json& side = request.at("side");
  if (!side.is_null() && side != 0 && side != 1) throw Error("the side is not 0, 1 or null");
  const std::scoped_lock lock(mutex_);
  const StoredGame game = parts_.store.game(request.at("game"));
  parts_.notebook.set_side(game.record, side.is_null() ? std::nullopt : std::optional(side == 0 ? kBlack : kWhite));
  return facts_about(game);
}

// The review as far as it has come. The page asks again until it is complete, and says which time is the first.
Json Api::review(const Json& request) {
  const std::scoped_lock lock(mutex_);
  const StoredGame game = parts_.store.game(request.at("game"));
  if (game.record.moves.empty()) throw Error("the game has no moves");
  const std::uint64_t key = game.record.key();
  const bool is_first = request.value("is_first", true);
  // In this order, since a review enters the cache before it leaves the queue.
  const std::optional<ReviewQueue::Progress> queued = parts_.queue.progress(key);
  const ReviewQueue::Progress progress = queued.value_or(ReviewQueue::Progress());
  const std::optional<Json> finished = parts_.reviews.review(key);
  if (!finished && (is_first || !queued)) {
    if (!is_first) parts_.queue.report_failure(key);
    parts_.queue.add(game.record, /*is_urgent=*/true);
  }
  return {{"share", finished ? 1 : progress.share},
          {"review", with_findings(game.record, finished.value_or(progress.review ? *progress.review : Json()))},
          {"facts", facts_about(game)}};
}

Json Api::review_all(const Json& /*request*/) {
  const std::scoped_lock lock(mutex_);
  for (const StoredGame* game : parts_.store.games()) {
    const GameRecord& record = game->record;
    if (record.moves.empty() || is_in_play(record) || parts_.reviews.summary(record.key())) continue;
    parts_.queue.add(record, /*is_urgent=*/false);
  }
  return Json::object();
}

}  // namespace tokin::app
