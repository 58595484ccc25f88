#include "engine/formats/record_format.h"

#include <algorithm>

#include "engine/formats/csa/csa.h"
#include "engine/formats/kif/kif_lines.h"
#include "engine/formats/kif/kif_writer.h"
#include "engine/formats/sfen.h"
#include "engine/formats/training/training_records.h"
#include "io/archive.h"
#include "io/encoding.h"
#include "io/text.h"

namespace tokin {

std::optional<RecordFormat> record_format_named(std::string_view name) {
  if (name == "kifu") return RecordFormat::kKif;
  if (name == "ki2u") return RecordFormat::kKi2;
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

bool is_text_file(std::string_view name) { return extension_of(without_compression(name)) == "txt"; }

std::optional<RecordFormat> record_format_of_text(ByteStream& stream) {
  constexpr std::size_t kEnoughBytes = 1 << 16;
  std::string start = with_ascii_spaces_and_colons(to_utf8(stream.peek_before_damage(kEnoughBytes)));
  std::ranges::replace(start, '\r', '\n');
  for (std::string_view text = start; !text.empty();) {
    const std::string_view line = consume_line(text);
    const std::string_view word = line.substr(0, line.find_first_of(" \t,"));
    if (word == "position" || word == "startpos" || word == "sfen" || std::ranges::count(word, '/') == 8) {
      return RecordFormat::kUsi;
    }
    if (parse_csa_move({}, word) || word == "PI" || word.starts_with("P1-") || word == "P1" || word.starts_with("P-")) {
      return RecordFormat::kCsa;
    }
    const KifLine::Kind kind = classify_kif_line(line).kind;
    if (kind == KifLine::kHandicap || kind == KifLine::kHeading || kind == KifLine::kMoves ||
        (kind == KifLine::kRank && contains_any(line, {"・"}))) {
      return RecordFormat::kKif;
    }
  }
  return std::nullopt;
}

std::vector<std::string_view> parts_left_out(const GameRecord& record, RecordFormat format) {
  const auto any_move = [&](auto&& test) { return std::ranges::any_of(record.moves, test); };
  std::vector<std::string_view> parts;
  if (is_japanese_format(format)) {
    if (any_move([](const RecordedMove& move) { return move.score.has_value(); })) parts.emplace_back("scores");
    if (format == RecordFormat::kKi2 && any_move([](const RecordedMove& move) { return move.milliseconds > 0; })) {
      parts.emplace_back("times");
    }
    return parts;
  }
  if (!record.variations.empty()) parts.emplace_back("variations");
  if (!record.first_bookmarks.empty() || !record.ending_bookmarks.empty() ||
      any_move([](const RecordedMove& move) { return !move.bookmarks.empty(); })) {
    parts.emplace_back("bookmarks");
  }
  if (format == RecordFormat::kCsa) return parts;
  if (!record.headers.empty() || !record.event.empty()) parts.emplace_back("headers");
  if (!record.comments.empty() || !record.ending_comment.empty() ||
      any_move([](const RecordedMove& move) { return !move.comment.empty(); })) {
    parts.emplace_back("comments");
  }
  return parts;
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
      bytes += to_kif(record);
      return;
    case RecordFormat::kKi2:
      bytes += to_ki2(record);
      return;
  }
}

}  // namespace tokin
