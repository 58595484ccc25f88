#include "review/page.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/formats/ending_names.h"
#include "engine/formats/kif/kif_writer.h"
#include "engine/formats/sfen.h"
#include "io/html.h"
#include "page_html.h"
#include "review/move_name.h"

namespace tokin::review {
namespace {

using Json = nlohmann::ordered_json;

double rounded(double share) { return std::round(share * 1e4) / 1e4; }

Json judgement_json(const MoveReview& move) {
  return {{"best", to_usi(move.best_line[0])},
          {"loss", rounded(move.loss)},
          {"mark", name_of(move.mark)},
          {"value", rounded(move.value)},
          {"best_value", rounded(move.best_value)},
          {"hard_to_find", move.is_best_hard_to_find},
          {"allows_mate", move.allows_mate}};
}

// What scripts and the page have in common.
Json common_json(const GameReview& game) {
  Json accuracy = Json::array();
  for (const Color color : {kBlack, kWhite}) {
    const std::optional<double> share = game.accuracy(color);
    accuracy.push_back(share && game.is_complete ? Json(rounded(*share)) : Json());
  }
  Json moves = Json::array();
  for (std::size_t ply = 0; ply < game.record.moves.size(); ++ply) {
    moves.push_back({{"ply", ply + 1}, {"move", to_usi(game.record.moves[ply].move)}});
    moves.back().update(ply < game.moves.size() ? judgement_json(game.moves[ply]) : Json({{"mark", ""}}));
  }
  const std::optional<std::size_t> decisive = game.decisive_move();
  return {{"names", game.record.names},
          {"accuracy", std::move(accuracy)},
          {"decisive_ply", decisive && game.is_complete ? Json(*decisive + 1) : Json()},
          {"moves", std::move(moves)}};
}

// Whether a player can be asked to find the better move.
bool is_puzzle(const MoveReview& move) {
  constexpr std::size_t kLongestMate = 7;
  if (move.mark == Mark::kMissedMate) return move.best_line.size() <= kLongestMate;
  return move.mark >= Mark::kMistake && move.is_confirmed;
}

Json advice_json(const Position& position, const MoveReview& move, float first_value) {
  return {{"sfen", to_sfen(position)},
          {"first_value", rounded(first_value)},
          {"reasons", {{"ja", move.reason.japanese}, {"en", move.reason.english}}},
          {"good_moves", usi_words(move.good_moves)},
          {"is_puzzle", is_puzzle(move)}};
}

}  // namespace

Json outcome_json(const std::optional<Outcome>& outcome) {
  if (!outcome) return {{"winner", nullptr}, {"ending", "unfinished"}};
  const Json winner = outcome->result == Result::kDraw ? Json() : Json(outcome->result == Result::kBlackWins ? 0 : 1);
  return {{"winner", winner}, {"ending", ending_name(outcome->ending)}};
}

Json line_json(Position position, std::span<const Move> line, Move previous) {
  Json moves = Json::array();
  for (const Move move : line) {
    const MoveName name(position, move, previous);
    moves.push_back({{"usi", to_usi(move)}, {"ja", name.japanese}, {"en", name.western}});
    position.play(move);
    previous = move;
  }
  return moves;
}

Json to_json(const GameReview& game, bool is_japanese) {
  Json data = common_json(game);
  for (std::size_t ply = 0; ply < game.moves.size(); ++ply) {
    if (game.moves[ply].mark == Mark::kNone) continue;
    const Reason& reason = game.moves[ply].reason;
    data["moves"][ply].update({{"reason", is_japanese ? reason.japanese : reason.english},
                               {"reason_kind", reason.kind},
                               {"reason_line", usi_words(reason.line)}});
  }
  return data;
}

Json page_data(const GameReview& game) {
  const GameRecord& record = game.record;
  Json data = common_json(game);
  data.update({{"version", kPageDataVersion},
               {"is_complete", game.is_complete},
               {"start", to_sfen(record.start)},
               {"sides", japanese_side_names(record.start)},
               {"event", record.event},
               {"headers", Json::array()},
               {"comments", record.comments},
               {"ending_comment", record.ending_comment},
               {"outcome", outcome_json(record.outcome)},
               {"chances", Json::array()}});
  for (const auto& [key, value] : record.headers) data["headers"].push_back(Json::array({key, value}));
  for (std::size_t ply = 0; ply <= record.moves.size(); ++ply) {
    const bool is_known = ply < game.positions.size() && game.positions[ply].is_known;
    data["chances"].push_back(is_known ? Json(rounded(game.value_for_black(ply))) : Json());
  }
  Move previous{};
  std::size_t ply = 0;
  record.replay([&](const Position& position, const RecordedMove& played) {
    Json& entry = data["moves"][ply];
    entry.update({{"color", static_cast<int>(position.mover())},
                  {"name", line_json(position, std::span(&played.move, 1), previous)[0]},
                  {"comment", played.comment}});
    if (ply < game.moves.size()) {
      const MoveReview& move = game.moves[ply];
      entry.update({{"fall", fall_text(move)},
                    {"is_decided", is_decided(game.positions[ply], move)},
                    {"best_line", line_json(position, move.best_line, previous)},
                    {"next_line", line_json(position.after(played.move), game.best_line_at(ply + 1), played.move)},
                    {"next_is_mate", game.positions[ply + 1].is_mate}});
      if (!move.reason.kind.empty()) entry.update(advice_json(position, move, game.first_value(ply)));
    }
    previous = played.move;
    ++ply;
  });
  return data;
}

std::string review_page(const GameReview& game, std::string_view language) {
  Json data = page_data(game);
  data["language"] = language;
  return page_with_data(kReviewHtml, data.dump());
}

}  // namespace tokin::review
