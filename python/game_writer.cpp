#include "python/game_writer.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "engine/formats/ending_names.h"
#include "engine/formats/sfen.h"
#include "io/error.h"
#include "io/text.h"

namespace tokin::python {
namespace {

std::optional<Outcome> outcome_of_fields(std::optional<double> points, const std::string& ending) {
  const auto index = std::ranges::find(kEndingNames, ending) - kEndingNames.begin();
  if (index == std::ssize(kEndingNames))
    throw Error("{} is not an ending; they are {}", in_quotes(ending), fmt::join(kEndingNames, ", "));
  if (!points) return std::nullopt;
  if (*points != 0 && *points != 0.5 && *points != 1) throw Error("the result is {}, not 1, 0.5, 0 or None", *points);
  return Outcome{*points == 0.5 ? Result::kDraw : win_for(*points == 1 ? kBlack : kWhite),
                 std::min(static_cast<Ending>(index), Ending::kUnknown)};
}

RecordedMove move_of_fields(const Position& position, const MoveFields& fields) {
  const auto& [text, score, milliseconds, visits, is_sample, comment] = fields;
  RecordedMove move{
      .move = parse_legal_move(position, text), .score = score, .milliseconds = milliseconds, .is_sample = is_sample};
  for (const auto& [candidate, count] : visits)
    move.candidates.push_back({parse_legal_move(position, candidate), count});
  if (!comment.empty()) move.comment = comment.ends_with('\n') ? comment : comment + '\n';
  return move;
}

GameRecord record_of_fields(const GameFields& fields) {
  const auto& [start, moves, points, ending, names, ratings, event] = fields;
  if (moves.size() > kMaxGamePlies) throw Error("it has more than {} moves", kMaxGamePlies);
  for (const std::optional<double>& rating : ratings) {
    if (rating && !std::isfinite(*rating)) throw Error("a rating is {}; None stands for no rating", *rating);
  }
  GameRecord record{.start = parse_game(start).position(),
                    .outcome = outcome_of_fields(points, ending),
                    .names = names,
                    .ratings = ratings,
                    .event = event};
  Position position = record.start;
  try {
    for (const MoveFields& move : moves) position.play(record.moves.emplace_back(move_of_fields(position, move)).move);
  } catch (const Error& error) {
    throw Error("move {}: {}", record.moves.size() + 1, error.what());
  }
  return record;
}

}  // namespace

GameWriter::GameWriter(const std::filesystem::path& path, const std::string& format)
    : format_(output_format(path_text(path), format)),
      file_(std::make_unique<OutputFile>(path)),
      writer_(*file_, format_) {}

void GameWriter::write(const GameFields& game) try {
  ++games_;
  const GameRecord record = record_of_fields(game);
  if (is_training_format(format_.format) && !record.outcome) throw Error("it has no result, which this format needs");
  if (const std::optional<std::string> refusal = writer_.write(record)) throw Error("{}", *refusal);
} catch (const Error& error) {
  throw Error("game {}: {}", games_, error.what());
}

}  // namespace tokin::python
