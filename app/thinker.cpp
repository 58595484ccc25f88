#include "app/thinker.h"

#include <algorithm>

#include "engine/formats/kif/kif_setup.h"
#include "engine/formats/score.h"
#include "review/page.h"

namespace tokin::app {
namespace {

// With the way to the page and back, a move then takes under a second.
constexpr int kMoveMilliseconds = 850;
constexpr int kFirstAnalysisMilliseconds = 120;
constexpr int kAnalysisMilliseconds = 500;
constexpr int kAnalysedLines = 3;
constexpr std::size_t kLongestShownLine = 9;

player::Options options_for_page(const nn::Settings& network) {
  player::Options options{.network = network, .resources = {.hash_megabytes = 512}};
  options.play.pv_interval = 0;
  options.play.entering_king = kEnteringKingRuleNames[static_cast<int>(kRefereeEnteringKingRule)];
  return options;
}

double chance_of(const player::Score& score) {
  return score.is_mate ? static_cast<double>(score.value > 0) : value_of_score(score.value);
}

// Tokin varies its first moves, and keeps to its opening style in them. A game from some other position than a usual
// start has no such moves, although KIF numbers it from 1.
int skipped_plies(const Position& start) {
  constexpr int kLongestOpening = 40;
  return handicap_name(start).empty() ? kLongestOpening : 0;
}

Game renumbered(const Game& game, int skipped) {
  Setup setup = game.start().setup();
  setup.move_number += skipped;
  Game later{Position(setup)};
  for (const Move move : game.moves()) later.play(move);
  return later;
}

}  // namespace

BlockingPlayer::BlockingPlayer(player::EvaluatorFactory factory, const player::Options& options, Notify notify,
                               Manner manner)
    : manner_(manner),
      player_(std::move(factory), {.on_message = std::move(notify),
                                   .on_answer = [this](const player::Answer& answer) { answer_.set_value(answer); }}) {
  player_.prepare(options);
}

player::Answer BlockingPlayer::ask(player::Request request, const player::Options& options) {
  std::unique_lock lock(mutex_);
  if (manner_ == Manner::kInterrupts) player_.stop();
  player_.wait();
  answer_ = {};
  std::future<player::Answer> future = answer_.get_future();
  player_.go(std::move(request), options);
  lock.unlock();
  player::Answer answer = future.get();
  if (!answer.basis) throw Error("the search has failed; the window of tokin play says why");
  return answer;
}

Thinker::Thinker(SharedNetwork& network, const nn::Settings& settings, const Notify& notify)
    : network_(network),
      options_(options_for_page(settings)),
      opponent_(network.factory(), options_, notify, BlockingPlayer::Manner::kWaits),
      analyst_(network.factory(), options_, notify, BlockingPlayer::Manner::kInterrupts) {}

player::Answer Thinker::reply(const Game& game, const Opponent& opponent) {
  player::Options options = options_;
  options.play.skill_level = opponent.level;
  options.play.opening_style = player::kOpeningStyleNames[static_cast<int>(opponent.style)];
  const int skipped = skipped_plies(game.start());
  options.search.draw_ply = kMostSparringMoves + skipped;
  player::Request request{.game = renumbered(game, skipped)};
  // The other levels count playouts, and vary by themselves.
  if (opponent.level == mcts::kFullSkill) {
    request.milliseconds = kMoveMilliseconds;
    options.variety.ply = 16;
  }
  const SharedNetwork::Precedence precedence(network_);
  return opponent_.ask(std::move(request), options);
}

Outlook Thinker::outlook(const Game& game, int playouts) {
  if (const auto outcome = game.outcome()) return {points_for(game.position().mover(), outcome->result)};
  const SharedNetwork::Precedence precedence(network_);
  const player::Answer answer = opponent_.ask({.game = game, .playouts = playouts}, options_);
  const player::Variation best = answer.basis.value_or(player::Progress()).variations.at(0);
  return {chance_of(best.score), best.moves};
}

Json Thinker::best_lines(const Game& game, bool is_first) {
  Json lines = Json::array();
  if (game.outcome()) return {{"lines", lines}, {"playouts", 0}};
  std::optional<SharedNetwork::Precedence> precedence;
  if (is_first) precedence.emplace(network_);
  player::Options options = options_;
  options.play.multi_pv = kAnalysedLines;
  const int milliseconds = is_first ? kFirstAnalysisMilliseconds : kAnalysisMilliseconds;
  const player::Answer answer = analyst_.ask({.game = game, .milliseconds = milliseconds}, options);
  player::Progress found = answer.basis.value_or(player::Progress());
  // The search ranks by visits, which say little about moves that it has visited only because they are to be shown.
  std::ranges::stable_sort(std::span(found.variations).subspan(found.variations.empty() ? 0 : 1), std::greater(),
                           [](const player::Variation& variation) { return chance_of(variation.score); });
  const Move previous = game.moves().empty() ? Move{} : game.moves().back();
  for (const auto& [score, moves, rank, has_score] : found.variations) {
    const auto shown = std::span(moves).first(std::min(moves.size(), kLongestShownLine));
    lines.push_back({{"value", chance_of(score)},
                     {"mate", score.is_mate ? Json(score.value) : Json()},
                     {"moves", review::line_json(game.position(), shown, previous)}});
  }
  return {{"lines", std::move(lines)}, {"playouts", found.nodes}};
}

}  // namespace tokin::app
