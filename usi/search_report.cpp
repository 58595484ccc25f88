#include "usi/search_report.h"

#include "engine/formats/score.h"

namespace tokin::usi {
namespace {

Score score_of_choice(const mcts::Choice& choice, int eval_coef) {
  if (choice.verdict.proves(mcts::Verdict::kWin)) return {choice.verdict.plies(), true};
  if (choice.verdict.proves(mcts::Verdict::kLoss)) return {-choice.verdict.plies(), true};
  return {score_of_value(choice.value, eval_coef)};
}

}  // namespace

std::vector<Info> report_lines(const mcts::Search& search, std::span<const mcts::Choice> choices,
                               const PlaySettings& settings, std::int64_t milliseconds, std::int64_t tree_bytes) {
  const std::int64_t playouts = search.playouts();
  std::vector<Info> lines;
  for (const mcts::Choice& choice : choices.first(std::min<std::size_t>(choices.size(), settings.multi_pv))) {
    Info info{.time = milliseconds,
              .nodes = playouts,
              .nps = playouts * 1000 / std::max<std::int64_t>(1, milliseconds),
              .hashfull = std::clamp<std::int64_t>(search.tree().bytes() * 1000 / tree_bytes, 0, 1000),
              .score = score_of_choice(choice, settings.eval_coef),
              .pv = search.line_after(choice.move)};
    info.depth = std::ssize(info.pv);
    if (settings.multi_pv > 1) info.multipv = std::ssize(lines) + 1;
    lines.push_back(std::move(info));
  }
  return lines;
}

BestMove choose_best_move(const mcts::Choice& choice, std::span<const Move> line, const PlaySettings& settings) {
  if (choice.value * 1000 < static_cast<float>(settings.resign_threshold)) return {BestMove::Kind::kResign};
  return {.move = line[0], .ponder = settings.ponder && line.size() > 1 ? line[1] : Move{}};
}

}  // namespace tokin::usi
