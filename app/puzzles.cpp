#include "app/puzzles.h"

#include <algorithm>

#include "engine/formats/sfen.h"
#include "review/mates.h"
#include "review/review.h"

namespace tokin::app {
namespace {

constexpr std::size_t kLongestMateToPlay = 9;

bool is_missed_mate(const Json& move) { return move.at("mark") == review::name_of(review::Mark::kMissedMate); }

Game with_last_move(const Game& game, Move last) {
  Game changed(game.start());
  for (const Move move : std::span(game.moves()).first(game.moves().size() - 1)) changed.play(move);
  changed.play(last);
  return changed;
}

}  // namespace

std::string puzzle_id(const Json& marked_move) {
  const std::string sfen = marked_move.at("sfen");
  return fmt::format("{} {}", sfen.substr(0, sfen.rfind(' ')), marked_move.at("move").get<std::string>());
}

Json puzzles_in(const Json& review) {
  Json puzzles = Json::array();
  const auto add = [&](const Json& move) {
    puzzles.push_back(
        {{"id", puzzle_id(move)}, {"ply", move.at("ply")}, {"color", move.at("color")}, {"mark", move.at("mark")}});
  };
  for (const int color : {kBlack, kWhite}) {
    const std::size_t earlier = puzzles.size();
    const Json* costliest = nullptr;
    for (const Json& move : review.at("moves")) {
      if (move.at("color") != color || !move.contains("sfen") ||
          move.at("mark") == review::name_of(review::Mark::kNone))
        continue;
      if (move.at("is_puzzle") == true) add(move);
      if (costliest == nullptr || move.at("loss") > costliest->at("loss")) costliest = &move;
    }
    // A game that slid away without one clear mistake still has something to practise.
    if (puzzles.size() == earlier && costliest != nullptr) add(*costliest);
  }
  return puzzles;
}

bool is_played_to_mate(const Json& marked_move) {
  return is_missed_mate(marked_move) && marked_move.at("best_line").size() <= kLongestMateToPlay;
}

Judgement judge_attempt(const Json& marked_move, const Game& game, bool is_first_move, Thinker& thinker, int playouts) {
  using enum Judgement::Kind;
  const Json tried = to_usi(game.moves().back());
  const Json& good_moves = marked_move.at("good_moves");
  const bool is_listed = is_first_move && std::find(good_moves.begin(), good_moves.end(), tried) != good_moves.end();
  if (is_missed_mate(marked_move)) {
    if (const auto defence = review::find_line_to_being_mated(game)) {
      return {defence->empty() || !is_played_to_mate(marked_move) ? kSolved : kGoOn, *defence};
    }
    return is_listed ? Judgement{kSolved} : Judgement{kWrong, thinker.outlook(game, playouts).line};
  }
  if (is_listed) return {kSolved};

  // It must win back most of what the move in the game lost, and deserve no mark itself.
  const auto loss = [&](float better, float worse) {
    return review::loss_of(better, worse, marked_move.at("first_value"));
  };
  const float best = marked_move.at("best_value");
  const float allowed = std::min(review::kInaccuracyLoss, loss(best, marked_move.at("value")) / 3);
  Outlook after = thinker.outlook(game, playouts);
  // The review had hindsight. Where this search sees nothing wrong with the game's move, it would miss the same flaw
  // here.
  const auto beats_the_games_move = [&] {
    const Game real = with_last_move(game, parse_usi_move(marked_move.at("move").get<std::string>()));
    return loss(1 - after.value, 1 - thinker.outlook(real, playouts).value) > allowed;
  };
  const bool is_good =
      tried != marked_move.at("move") && loss(best, 1 - after.value) <= allowed && beats_the_games_move();
  return {is_good ? kSolved : kWrong, std::move(after.line)};
}

}  // namespace tokin::app
