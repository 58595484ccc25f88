#include "app/api.h"
#include "app/puzzles.h"
#include "engine/formats/sfen.h"
#include "engine/rules/movegen.h"
#include "io/text.h"
#include "review/page.h"

namespace tokin::app {
namespace {

Move last_move_of(const Game& game) { return game.moves().empty() ? Move{} : game.moves().back(); }

}  // namespace

Game requested_game(const Json& request) {
  if (request.contains("position")) return parse_game(request.at("position").get<std::string>());
  return Game(start_of_handicap(request.value("handicap", "平手")));
}

Json position_json(const Game& game) {
  const Position& position = game.position();
  const std::optional<Outcome> outcome = game.outcome();
  Json legal = Json::array();
  for (const Move move : outcome ? MoveList() : legal_moves(position)) {
    legal.push_back(review::line_json(position, std::array{move}, last_move_of(game))[0]);
  }
  return {{"position", to_usi(game)},
          {"sfen", to_sfen(position)},
          {"legal", std::move(legal)},
          {"in_check", position.in_check()},
          {"can_declare", can_declare_win(position)},
          {"outcome", review::outcome_json(outcome)}};
}

Json Api::position(const Json& request) { return position_json(requested_game(request)); }

Json Api::lines(const Json& request) {
  return parts_.thinker.best_lines(requested_game(request), request.value("is_first", true));
}

// The review's data on move number `ply` of `game`. `before` becomes the game up to that move.
Json Api::marked_move(const Json& request, Game& before) {
  const std::scoped_lock lock(mutex_);
  GameRecord record = parts_.store.game(request.at("game")).record;
  const std::optional<Json> found = parts_.reviews.review(record.key());
  if (!found) throw Error("the game has no review yet");
  const std::size_t ply = request.at("ply");
  if (ply < 1 || ply > record.moves.size() || !found->at("moves").at(ply - 1).contains("sfen")) {
    throw Error("the review has no mark on that move");
  }
  record.moves.resize(ply - 1);
  before = record.game();
  return found->at("moves").at(ply - 1);
}

Json Api::puzzle(const Json& request) {
  Game before;
  const Json move = marked_move(request, before);
  Json state = position_json(before);
  state.update({{"move", move},
                {"is_played_to_mate", is_played_to_mate(move)},
                {"start", to_sfen(before.start())},
                {"earlier_moves", usi_words(before.moves())}});
  return state;
}

// Judges the last of `moves`, which begin at the puzzle. It is solved for good only if this `is_first_try`.
Json Api::attempt(const Json& request) {
  Game game;
  const Json move = marked_move(request, game);
  const std::string moves = request.at("moves");
  const std::vector<std::string_view> tried = split_words(moves);
  if (tried.size() % 2 == 0 || (tried.size() > 1 && !is_played_to_mate(move))) throw Error("it is not your turn");
  for (const std::string_view word : tried) game.play(parse_legal_move(game.position(), word));

  // As deep as the review's second look at a move.
  const auto [kind, line] = judge_attempt(move, game, tried.size() == 1, parts_.thinker, 4 * parts_.queue.playouts());
  Json result = {{"verdict", std::array{"wrong", "go_on", "solved"}[static_cast<int>(kind)]},
                 {"line", review::line_json(game.position(), line, last_move_of(game))}};
  const std::scoped_lock lock(mutex_);
  if (kind == Judgement::Kind::kGoOn) {
    game.play(line.front());
    result["next"] = position_json(game);
  } else if (kind == Judgement::Kind::kSolved && request.value("is_first_try", true)) {
    parts_.notebook.note_solved(puzzle_id(move));
  } else {
    parts_.notebook.note_miss(puzzle_id(move));
  }
  return result;
}

Json Api::give_up(const Json& request) {
  Game before;
  const Json move = marked_move(request, before);
  const std::scoped_lock lock(mutex_);
  parts_.notebook.note_miss(puzzle_id(move));
  return Json::object();
}

}  // namespace tokin::app
