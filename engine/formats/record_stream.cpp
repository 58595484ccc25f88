#include "engine/formats/record_stream.h"

#include <utility>

#include "engine/formats/csa.h"
#include "engine/formats/kif.h"
#include "engine/formats/training_records.h"
#include "io/error.h"

namespace tokin {
namespace {

bool is_csa_header(std::string_view line) {
  return line.starts_with('V') || line.starts_with("N+") || line.starts_with("PI") || line.starts_with("P1") ||
         line.starts_with("'CSA encoding=") || line.starts_with("'encoding=");
}

}  // namespace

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
    return format_ == RecordFormat::kUsi ? cut_line() : cut_text();
  } catch (const Error& error) {
    if (!is_training_format(format_)) place_ = std::max<std::uint64_t>(1, stream_.line_number());
    throw Error("{}: {}", place(), error.what());
  }
}

bool RecordStream::cut_entry() {
  place_ = stream_.offset();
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

// A KIF file is one game. In CSA a game ends at a separator, or at the next header if files were just joined.
bool RecordStream::cut_text() {
  const bool is_csa = format_ == RecordFormat::kCsa;
  text_ = std::exchange(held_line_, {});
  place_ = stream_.line_number() + (text_.empty() ? 1 : 0);
  bool has_content = false;
  bool has_moves = false;
  while (const auto line = stream_.read_line()) {
    if (is_csa && *line == "/" && has_content) break;
    if (is_csa && has_moves && is_csa_header(*line)) {
      held_line_.assign(*line) += '\n';
      break;
    }
    if (text_.size() > kMaxGameBytes) throw Error("the game is longer than {} bytes", kMaxGameBytes);
    text_.append(*line) += '\n';
    has_content = has_content || (!line->empty() && !line->starts_with('\'') && *line != "/");
    has_moves = has_moves || line->substr(0, 1).find_first_of("+-%") == 0;
  }
  game_ = text_;
  return has_content;
}

void RecordStream::parse_game(GameRecord& record) const {
  if (format_ == RecordFormat::kCsa || format_ == RecordFormat::kKif) {
    record = format_ == RecordFormat::kCsa ? parse_csa(game_, place_) : parse_kif(game_);
    return;
  }
  try {
    if (format_ == RecordFormat::kHcpe) return decode_hcpe(game_, record);
    if (format_ == RecordFormat::kHcpe3) return decode_hcpe3(game_, record);
    if (format_ == RecordFormat::kPsv) return decode_psv(game_, record);
    record = parse_usi_record(game_);
  } catch (const Error& error) {
    throw Error("{}: {}", place(), error.what());
  }
}

}  // namespace tokin
