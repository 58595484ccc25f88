#include "engine/formats/record_stream.h"

#include <utility>

#include "engine/formats/csa/csa.h"
#include "engine/formats/kif/kif.h"
#include "engine/formats/kif/kif_lines.h"
#include "engine/formats/training/training_records.h"
#include "io/error.h"

namespace tokin {

bool RecordStream::next(GameRecord& record) {
  if (is_lost_) return false;
  is_lost_ = true;
  if (!cut_game()) return false;
  is_lost_ = false;
  parse_game(record);
  return true;
}

std::string RecordStream::place() const {
  return fmt::format("{} {}", is_training_format(format_) ? "byte" : "line", place_);
}

bool RecordStream::cut_game() {
  try {
    if (is_training_format(format_)) return cut_entry();
    if (format_ == RecordFormat::kUsi) return cut_line();
    return format_ == RecordFormat::kCsa ? cut_text<CsaGameBoundary>() : cut_text<KifGameBoundary>();
  } catch (const Error& error) {
    if (!is_training_format(format_)) place_ = std::max<std::uint64_t>(1, stream_.line_number());
    throw Error("{}: {}", place(), error.what());
  }
}

bool RecordStream::cut_entry() {
  place_ = stream_.offset();
  if (format_ == RecordFormat::kPsv) psv_code_.review(stream_);
  const std::size_t size = format_ == RecordFormat::kHcpe  ? kHcpeBytes
                           : format_ == RecordFormat::kPsv ? kPsvBytes
                                                           : hcpe3_size(stream_);
  game_ = stream_.read(size);
  if (!game_.empty() && game_.size() < size) throw Error("the file ends {} bytes into an entry", game_.size());
  return !game_.empty();
}

bool RecordStream::cut_line() {
  while (const auto line = stream_.read_line()) {
    game_ = *line;
    place_ = stream_.line_number();
    if (!game_.empty() && !game_.starts_with('#')) return true;
  }
  return false;
}

// A game ends at a separator, or where the next begins if files were just joined.
template <class Boundary>
bool RecordStream::cut_text() {
  Boundary boundary;
  bool has_content = false;
  const auto add = [&](std::string_view line) {
    if (text_.size() > kMaxGameBytes) throw Error("the game is longer than {} bytes", kMaxGameBytes);
    text_.append(line) += '\n';
    has_content = has_content || (!line.empty() && !line.starts_with('\'') && line != "/");
  };
  text_.clear();
  place_ = stream_.line_number() + (held_line_.empty() ? 1 : 0);
  if (const std::string first = std::exchange(held_line_, {}); !first.empty()) {
    boundary.begins_next_game(first);
    add(first);
  }
  while (const auto line = stream_.read_line()) {
    if (format_ == RecordFormat::kCsa && *line == "/" && has_content) break;
    if (boundary.begins_next_game(*line)) {
      held_line_ = *line;
      break;
    }
    add(*line);
  }
  game_ = text_;
  return has_content;
}

void RecordStream::parse_game(GameRecord& record) {
  if (format_ == RecordFormat::kCsa || is_japanese_format(format_)) {
    record = format_ == RecordFormat::kCsa ? parse_csa(game_, place_) : parse_kif(game_, place_);
    return;
  }
  try {
    if (format_ == RecordFormat::kHcpe) decode_hcpe(game_, record);
    if (format_ == RecordFormat::kHcpe3) decode_hcpe3(game_, record);
    if (format_ == RecordFormat::kPsv) decode_psv(game_, psv_code_, record);
    if (format_ == RecordFormat::kUsi) record = parse_usi_record(game_);
  } catch (const Error& error) {
    throw Error("{}: {}", place(), error.what());
  }
  for (std::string& warning : record.warnings) warning = fmt::format("{}: {}", place(), warning);
}

}  // namespace tokin
