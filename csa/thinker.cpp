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
  on_answer_ = std::move(on_answer);
}

void Thinker::end_game() {
  cancel();
  expected_reply_ = Move{};
}

void Thinker::note_round_trip(std::chrono::steady_clock::duration time) {
  constexpr std::size_t kRemembered = 32;
  constexpr std::int64_t kLongest = 60'000;
  round_trips_.push_back(std::min<std::int64_t>(kLongest, std::chrono::ceil<std::chrono::milliseconds>(time).count()));
  if (round_trips_.size() > kRemembered) round_trips_.pop_front();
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
  // Half as much again as the worst of late, as the next may be worse.
  const auto delay = static_cast<int>(round_trips_.empty() ? 0 : std::ranges::max(round_trips_) * 3 / 2);
  player::Options options = options_;
  options.time.byoyomi_margin += delay;
  options.time.time_margin += delay;
  player_.go(request, options);
}

}  // namespace tokin::csa
