#include "csa/thinker.h"

#include <utility>

#include "engine/rules/movegen.h"

namespace tokin::csa {

Thinker::Thinker(player::EvaluatorFactory factory, player::Options options, Notify notify)
    : options_(std::move(options)),
      player_(std::move(factory), {.on_message = std::move(notify), .on_answer = [this](const player::Answer& answer) {
                                     const std::scoped_lock lock(mutex_);
                                     answer_ = answer;
                                     on_answer_();
                                   }}) {
  player_.prepare(options_);
}

void Thinker::start_game(const Summary& summary, std::function<void()> on_answer) {
  player_.new_game();
  options_.search.draw_ply = summary.max_moves;
  // shogi-server does not look for mate, and draws the game as soon as the last allowed move is played.
  options_.search.limit_outranks_mate = true;
  on_answer_ = std::move(on_answer);
}

void Thinker::end_game() {
  cancel();
  expected_reply_ = Move{};
}

void Thinker::think(const Game& game, const player::ClockTimes& clock) {
  if (std::exchange(is_pondering_, false) && game.moves().back() == expected_reply_) return player_.ponder_hit(clock);
  go({.game = game, .clock = clock});
}

void Thinker::ponder(Game game, const player::ClockTimes& clock) {
  if (!is_legal(game.position(), expected_reply_)) return;
  game.play(expected_reply_);
  go({.game = std::move(game), .clock = clock, .is_pondering = true});
  is_pondering_ = true;
}

std::optional<player::Answer> Thinker::take_answer() {
  const std::scoped_lock lock(mutex_);
  if (answer_) expected_reply_ = answer_->ponder;
  return std::exchange(answer_, std::nullopt);
}

void Thinker::cancel() {
  player_.stop();
  player_.wait();
  answer_.reset();
  is_pondering_ = false;
}

void Thinker::go(const player::Request& request) {
  cancel();
  const int delay = round_trips_.margin();
  player::Options options = options_;
  options.time.byoyomi_margin += delay;
  options.time.time_margin += delay;
  player_.go(request, options);
}

}  // namespace tokin::csa
