#include "player/search_run.h"

#include <utility>

#include "engine/formats/score.h"
#include "player/choice.h"

namespace tokin::player {
namespace {

Score score_of_move(const mcts::RootMove& move, int eval_coef) {
  if (move.verdict.proves(mcts::Verdict::kWin)) return {move.verdict.plies(), true};
  if (move.verdict.proves(mcts::Verdict::kLoss)) return {-move.verdict.plies(), true};
  return {score_of_value(move.value, eval_coef)};
}

}  // namespace

SearchRun::SearchRun(mcts::Search& search, const mcts::ThreadPool::Config& config, const Request& request,
                     const Options& options, Control& control)
    : search_(search),
      settings_(options.play),
      variety_(options.variety),
      is_analysis_(request.is_infinite),
      control_(control),
      threads_(search, config, [&control] { control.wake(); }),
      stop_rule_(search, threads_, request, options) {}

Answer SearchRun::think(const Listener& listener, std::mt19937_64& random) {
  report_until_time_to_answer(listener);
  threads_.stop();

  std::vector<mcts::RootMove> root_moves = search_.root_moves();
  if (root_moves.empty()) return {.move = search_.allowed_moves().front()};
  const Game& game = search_.graph().game();
  if (!is_analysis_) vary_opening(root_moves, game.position().move_number(), variety_, random);
  const Progress basis = progress(root_moves, control_.state().milliseconds);
  if (should_resign(game, root_moves[0], settings_)) return {.kind = Answer::Kind::kResign, .basis = basis};
  const std::vector<Move>& line = basis.variations[0].moves;
  return {.move = line[0], .ponder = settings_.ponder && line.size() > 1 ? line[1] : Move{}, .basis = basis};
}

Statistics SearchRun::finish(Control::Clock::time_point start) {
  threads_.join();
  return {threads_.counts(), std::chrono::duration<double>(Control::Clock::now() - start).count(), search_.is_solved(),
          search_.graph().nodes(), search_.graph().bytes()};
}

void SearchRun::report_until_time_to_answer(const Listener& listener) {
  bool has_told_fault = false;
  // A search that has ended by itself is reported once more, and then no longer.
  bool has_told_end = false;
  for (std::int64_t next_report = settings_.pv_interval;;) {
    const Control::State state = control_.state();
    const bool should_answer = stop_rule_.should_answer(state);
    if (const std::string fault = threads_.fault(); !fault.empty() && !std::exchange(has_told_fault, true)) {
      listener.on_message({Level::kError, fault});
    }
    if (should_answer) return;
    const bool has_ended = search_.is_finished() && (threads_.is_solver_done() || !search_.is_solved());
    if (settings_.pv_interval > 0 && !has_told_end && (state.milliseconds >= next_report || has_ended)) {
      listener.on_progress(progress(search_.root_moves(), state.milliseconds));
      next_report = state.milliseconds + settings_.pv_interval;
      has_told_end = has_ended;
    }
    control_.wait(stop_rule_.poll_interval(state));
  }
}

Progress SearchRun::progress(std::span<const mcts::RootMove> root_moves, std::int64_t milliseconds) const {
  Progress report{.source = Progress::Source::kSearch,
                  .milliseconds = milliseconds,
                  .nodes = search_.playouts(),
                  .evaluations = threads_.counts().evaluations,
                  .per_mille_full =
                      std::clamp<std::int64_t>(search_.graph().bytes() * 1000 / search_.params().tree_bytes, 0, 1000)};
  for (const mcts::RootMove& move : root_moves.first(std::min<std::size_t>(root_moves.size(), settings_.multi_pv))) {
    // A move that nothing has judged has the position's value, which says something of the first choice alone.
    if (move.visits == 0 && move.verdict.is_open() && !report.variations.empty()) continue;
    report.variations.push_back({score_of_move(move, settings_.eval_coef), search_.line_after(move.move)});
    if (settings_.multi_pv > 1) report.variations.back().rank = static_cast<int>(report.variations.size());
  }
  return report;
}

}  // namespace tokin::player
