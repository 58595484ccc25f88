#include <algorithm>

#include "app/api.h"
#include "engine/formats/sfen.h"
#include "io/settings.h"
#include "review/page.h"

namespace tokin::app {
namespace {

Opponent required_opponent(const StoredGame& game) {
  const std::optional<Opponent> opponent = opponent_in(game.record);
  if (!opponent) throw Error("{} is not a game against Tokin", game.id);
  return *opponent;
}

bool is_turn_of(Color color, const GameRecord& record) {
  return !record.outcome && record.mover_at(record.moves.size()) == color;
}

Opponent requested_opponent(const Json& request) {
  const Json& level = request.at("level");
  if (!level.is_number_integer() || level < 0 || level > static_cast<int>(mcts::kFullSkill)) {
    throw Error("the level is not from 0 to {}", mcts::kFullSkill);
  }
  const Json& side = request.at("side");
  if (side != 0 && side != 1) throw Error("the side is not 0 or 1");
  std::string style;
  Setting("style", style, player::kOpeningStyleNames, "").set(request.value("style", "any"));
  return {side == 0 ? kWhite : kBlack, level, player::opening_style_named(style)};
}

}  // namespace

Json Api::state_of(const StoredGame& game) {
  const GameRecord& record = game.record;
  const Opponent opponent = required_opponent(game);
  const Game played = record.game();
  // KIF stores perpetual check as a foul like any other.
  const std::optional<Outcome> by_rule = played.outcome();
  Json state = position_json(played);
  state.update({{"game", game.id},
                {"names", record.names},
                {"side", opponent.user()},
                {"level", opponent.level},
                {"style", player::kOpeningStyleNames[static_cast<int>(opponent.style)]},
                {"start", to_sfen(record.start)},
                {"moves", review::line_json(record.start, played.moves(), Move{})},
                {"outcome", review::outcome_json(by_rule ? by_rule : record.outcome)}});
  if (!record.outcome) return state;
  const std::vector<const StoredGame*> games = parts_.store.games();
  const auto earlier = std::ranges::find_if(games, [&](const StoredGame* other) {
    return std::tie(other->date, other->id) < std::tie(game.date, game.id) && other->record.outcome &&
           opponent_in(other->record);
  });
  state["next_level"] = next_level(record, earlier == games.end() ? nullptr : &(*earlier)->record);
  return state;
}

// The review starts as the game ends, so that it is under way when the user asks for it.
Json Api::save(const std::string& id, const GameRecord& record) {
  const StoredGame saved = parts_.store.replace(id, record);
  if (record.outcome && !record.moves.empty()) parts_.queue.add(saved.record, /*is_urgent=*/true);
  return state_of(saved);
}

Json Api::start(const Json& request) {
  const Position first = requested_game(request).position();
  const GameRecord record = new_sparring_game(first, requested_opponent(request), request.value("name", "You"));
  const std::scoped_lock lock(mutex_);
  return state_of(parts_.store.add(record));
}

Json Api::resume(const Json& request) {
  const std::scoped_lock lock(mutex_);
  return state_of(parts_.store.game(request.at("game")));
}

// The user's `action`: a move in USI, resign, declare or take_back. `position` and `is_over` are what the user saw.
Json Api::act(const Json& request) {
  const std::string action = request.at("action");
  const std::scoped_lock lock(mutex_);
  StoredGame game = parts_.store.game(request.at("game"));
  GameRecord& record = game.record;
  const Color user = required_opponent(game).user();
  if (request.at("position") != to_usi(record.game()) || request.at("is_over") != record.outcome.has_value()) {
    throw Error("the game has changed in another window");
  }
  if (action == "take_back") {
    parts_.queue.drop(record.key());
    take_back(record, user);
  } else if (!is_turn_of(user, record)) {
    throw Error("it is not your turn");
  } else if (action == "resign") {
    resign(record);
  } else if (action == "declare") {
    declare_win(record);
  } else {
    add_move(record, parse_usi_move(action));
  }
  return save(game.id, record);
}

// Tokin's move, if it is its turn.
Json Api::reply(const Json& request) {
  std::unique_lock lock(mutex_);
  const StoredGame before = parts_.store.game(request.at("game"));
  const Opponent opponent = required_opponent(before);
  if (!is_turn_of(opponent.color, before.record)) return state_of(before);
  lock.unlock();
  const player::Answer answer = parts_.thinker.reply(before.record.game(), opponent);
  lock.lock();

  StoredGame game = parts_.store.game(before.id);
  if (game.record.key() != before.record.key() || game.record.outcome) return state_of(game);
  switch (answer.kind) {
    case player::Answer::Kind::kMove:
      add_move(game.record, answer.move);
      break;
    case player::Answer::Kind::kResign:
      resign(game.record);
      break;
    case player::Answer::Kind::kDeclareWin:
      declare_win(game.record);
      break;
  }
  return save(game.id, game.record);
}

}  // namespace tokin::app
