#include "engine/formats/record_format.h"

#include <algorithm>

#include "engine/formats/csa.h"
#include "engine/formats/sfen.h"
#include "engine/formats/training_records.h"
#include "io/archive.h"
#include "io/error.h"

namespace tokin {

std::optional<RecordFormat> record_format_named(std::string_view name) {
  if (name == "kifu") return RecordFormat::kKif;
  if (name == "sfen") return RecordFormat::kUsi;
  if (name == "hcpe2") return RecordFormat::kHcpe;
  const auto* first = kRecordFormatChoices.data() + 1;
  const auto* last = kRecordFormatChoices.data() + kRecordFormatChoices.size();
  const auto* found = std::find(first, last, name);
  return found == last ? std::nullopt : std::optional(static_cast<RecordFormat>(found - first));
}

std::optional<RecordFormat> record_format_of_file(std::string_view name) {
  return record_format_named(extension_of(without_compression(name)));
}

void append_record(std::string& bytes, const GameRecord& record, RecordFormat format) {
  switch (format) {
    case RecordFormat::kCsa:
      bytes += to_csa(record);
      return;
    case RecordFormat::kUsi:
      bytes += to_usi(record.game()) + '\n';
      return;
    case RecordFormat::kHcpe:
      return append_hcpe(bytes, record);
    case RecordFormat::kHcpe3:
      return append_hcpe3(bytes, record);
    case RecordFormat::kPsv:
      return append_psv(bytes, record);
    case RecordFormat::kKif:
      throw Error("KIF is read, but not written");
  }
}

GameRecord parse_usi_record(std::string_view line) {
  constexpr std::array<std::string_view, 6> kLastWords = {"resign", "win", "timeout", "rep_draw", "draw", "break"};
  const std::string_view last = line.substr(line.find_last_of(" \t") + 1);
  if (std::ranges::find(kLastWords, last) != kLastWords.end()) line.remove_suffix(last.size());
  const Game game = parse_game(line);
  GameRecord record{.start = game.start(), .outcome = game.outcome()};
  for (const Move move : game.moves()) record.moves.push_back({.move = move});
  if (record.outcome) return record;

  const Color mover = game.position().mover();
  if (last == "resign") record.outcome = {win_for(opponent(mover)), Ending::kResignation};
  if (last == "timeout") record.outcome = {win_for(opponent(mover)), Ending::kTimeUp};
  if (last == "win") record.outcome = {win_for(mover), Ending::kDeclaration};
  if (last == "rep_draw") record.outcome = {Result::kDraw, Ending::kRepetition};
  if (last == "draw") record.outcome = {Result::kDraw, Ending::kUnknown};
  return record;
}

}  // namespace tokin
