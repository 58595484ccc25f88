#include "review/page.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/formats/ending_names.h"
#include "engine/formats/kif/japanese_moves.h"
#include "engine/formats/kif/kif_writer.h"
#include "engine/formats/sfen.h"
#include "io/html.h"
#include "page_html.h"

namespace tokin::review {
namespace {

using Json = nlohmann::ordered_json;

double rounded(double share) { return std::round(share * 1e4) / 1e4; }

// Each move as a pair: in USI and in Japanese.
Json line_json(const Position& position, std::span<const Move> line, Move previous) {
  const std::vector<std::string> names = japanese::to_ki2(position, line, previous);
  Json moves = Json::array();
  for (std::size_t index = 0; index < line.size(); ++index) {
    moves.push_back(Json::array({to_usi(line[index]), names[index]}));
  }
  return moves;
}

Json outcome_json(const std::optional<Outcome>& outcome) {
  if (!outcome) return {{"winner", nullptr}, {"ending", "unfinished"}};
  const Json winner = outcome->result == Result::kDraw ? Json() : Json(outcome->result == Result::kBlackWins ? 0 : 1);
  return {{"winner", winner}, {"ending", ending_name(outcome->ending)}};
}

}  // namespace

Json to_json(const GameReview& game) {
  Json accuracy = Json::array();
  for (const Color color : {kBlack, kWhite}) {
    const std::optional<double> share = game.accuracy(color);
    accuracy.push_back(share ? Json(rounded(*share)) : Json());
  }
  Json moves = Json::array();
  for (std::size_t ply = 0; ply < game.moves.size(); ++ply) {
    const MoveReview& move = game.moves[ply];
    moves.push_back({{"ply", ply + 1},
                     {"move", to_usi(game.record.moves[ply].move)},
                     {"best", to_usi(move.best_line[0])},
                     {"loss", rounded(move.loss)},
                     {"mark", name_of(move.mark)},
                     {"value", rounded(move.value)},
                     {"best_value", rounded(move.best_value)},
                     {"hard_to_find", move.is_best_hard_to_find},
                     {"allows_mate", move.allows_mate}});
  }
  return {{"names", game.record.names}, {"accuracy", std::move(accuracy)}, {"moves", std::move(moves)}};
}

std::string review_page(const GameReview& game, std::string_view language) {
  const GameRecord& record = game.record;
  Json data = to_json(game);
  data.update({{"language", language},
               {"start", to_sfen(record.start)},
               {"sides", japanese_side_names(record.start)},
               {"event", record.event},
               {"headers", Json::array()},
               {"comments", record.comments},
               {"ending_comment", record.ending_comment},
               {"outcome", outcome_json(record.outcome)},
               {"chances", Json::array({rounded(game.value_for_black(0))})}});
  for (const auto& [key, value] : record.headers) data["headers"].push_back(Json::array({key, value}));
  Move previous{};
  std::size_t ply = 0;
  record.replay([&](const Position& position, const RecordedMove& played) {
    const Assessment& after = game.positions[ply + 1];
    data["moves"][ply].update({{"name", japanese::to_ki2(position, played.move, previous)},
                               {"comment", played.comment},
                               {"best_line", line_json(position, game.moves[ply].best_line, previous)},
                               {"next_line", line_json(position.after(played.move), after.line, played.move)},
                               {"next_is_mate", after.is_mate}});
    previous = played.move;
    data["chances"].push_back(rounded(game.value_for_black(++ply)));
  });
  return page_with_data(kReviewHtml, data.dump());
}

}  // namespace tokin::review
