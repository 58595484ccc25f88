#include "usi/translation.h"

#include "engine/formats/sfen.h"

namespace tokin::usi {
namespace {

using Source = player::Progress::Source;

Info info_of(const player::Progress& progress, const player::Variation& variation) {
  Info info{.nodes = progress.nodes, .multipv = variation.rank, .pv = variation.moves};
  if (variation.has_score) info.score = Score{variation.score.value, variation.score.is_mate};
  if (progress.source != Source::kSearch) return info;
  info.depth = std::ssize(variation.moves);
  info.time = progress.milliseconds;
  info.nps = progress.nodes * 1000 / std::max<std::int64_t>(1, progress.milliseconds);
  info.hashfull = progress.per_mille_full;
  return info;
}

BestMove best_move_of(const player::Answer& answer) {
  if (answer.kind == player::Answer::Kind::kMove) return {.move = answer.move, .ponder = answer.ponder};
  return {answer.kind == player::Answer::Kind::kResign ? BestMove::Kind::kResign : BestMove::Kind::kWin};
}

}  // namespace

player::Request request_of(const Go& go, std::optional<Game> game) {
  return {.game = std::move(game),
          .clock = go.clock,
          .milliseconds = go.movetime,
          .playouts = go.nodes,
          .only_moves = go.searchmoves,
          .is_infinite = go.infinite,
          .is_pondering = go.ponder,
          .seeks_mate = go.mate};
}

std::string line_of(const Message& message) {
  const char* const level = message.level == Level::kError     ? "error: "
                            : message.level == Level::kWarning ? "warning: "
                                                               : "";
  return to_line(Info{.text = level + message.text + (message.remedy.empty() ? "" : ". " + message.remedy)});
}

std::vector<std::string> lines_of(const player::Progress& progress) {
  if (progress.source == Source::kMateSolver)
    return {to_line(Info{.time = progress.milliseconds, .nodes = progress.nodes})};
  std::vector<std::string> lines;
  lines.reserve(progress.variations.size());
  for (const player::Variation& variation : progress.variations) lines.push_back(to_line(info_of(progress, variation)));
  return lines;
}

std::vector<std::string> lines_of(const player::Answer& answer) {
  std::vector<std::string> lines;
  if (answer.basis) lines = lines_of(*answer.basis);
  // Match runners take the score from the line just before the best move.
  if (lines.size() > 1) lines.push_back(lines[0]);
  lines.push_back(to_line(best_move_of(answer)));
  return lines;
}

std::string checkmate_line(const mate::Solution& solution) {
  return "checkmate " + (solution.line.empty() ? name_of(solution.conclusion) : to_usi(solution.line));
}

}  // namespace tokin::usi
