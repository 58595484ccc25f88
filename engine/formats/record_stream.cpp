#include "engine/formats/record_stream.h"

#include <algorithm>
#include <vector>

#include "engine/formats/csa/csa.h"
#include "engine/formats/kif/kif.h"
#include "engine/formats/kif/kif_lines.h"
#include "io/error.h"
#include "io/text.h"

namespace tokin {

bool RecordStream::next(GameRecord& record) {
  if (is_lost_) return false;
  if (fault_.empty() && (is_training_format(format_) ? next_entry(record) : next_text(record))) return true;
  if (!fault_.empty()) throw Error("{}", std::exchange(fault_, {}));
  return false;
}

std::string RecordStream::place() const {
  return fmt::format("{} {}", is_training_format(format_) ? "byte" : "line", place_);
}

bool RecordStream::next_entry(GameRecord& record) try {
  place_ = stream_.offset();
  const EntryReader::Status status = entries_.next(stream_, record, fault_);
  if (status == EntryReader::kBroken) fault_ = fmt::format("{}: {}", place(), fault_);
  if (status == EntryReader::kEntry) add_place(record);
  return status == EntryReader::kEntry;
} catch (const Error& error) {
  is_lost_ = true;
  throw Error("{}: {}", place(), error.what());
}

bool RecordStream::next_text(GameRecord& record) {
  try {
    const bool has_game = format_ == RecordFormat::kUsi   ? cut_line()
                          : format_ == RecordFormat::kCsa ? cut_text<CsaGameBoundary>()
                                                          : cut_text<KifGameBoundary>();
    if (!has_game) return false;
  } catch (const Error& error) {
    is_lost_ = true;
    throw Error("line {}: {}", std::max<std::uint64_t>(1, stream_.line_number()), error.what());
  }
  if (format_ != RecordFormat::kUsi) {
    record = format_ == RecordFormat::kCsa ? parse_csa(text_, place_) : parse_kif(text_, place_);
    return true;
  }
  try {
    record = parse_usi_record(text_);
  } catch (const Error& error) {
    throw Error("{}: {}", place(), error.what());
  }
  add_place(record);
  return true;
}

void RecordStream::add_place(GameRecord& record) const {
  for (std::string& warning : record.warnings) warning = fmt::format("{}: {}", place(), warning);
}

// A line that is too long reads as an empty one, and leaves a fault.
std::optional<std::string_view> RecordStream::read_line() try {
  return stream_.read_line();
} catch (const Error& error) {
  if (!stream_.is_at_long_line()) throw;
  if (fault_.empty()) fault_ = fmt::format("line {}: {}", stream_.line_number(), error.what());
  stream_.skip_long_line();
  return "";
}

bool RecordStream::cut_line() {
  for (auto line = read_line(); line && fault_.empty(); line = read_line()) {
    text_ = *line;
    place_ = stream_.line_number();
    if (!text_.empty() && !text_.starts_with('#')) return true;
  }
  return false;
}

// A game ends at a separator, or where the next begins if files were just joined. A fault inside a game costs that
// game, but one between two games costs neither.
template <class Boundary>
bool RecordStream::cut_text() {
  Boundary boundary;
  bool has_content = false;
  bool is_broken = false;
  // The text after this size may be the next game's.
  std::size_t decided_size = 0;
  const auto add = [&](std::string_view line, LineOwner owner) {
    if (text_.size() > kMaxGameBytes) {
      if (fault_.empty()) fault_ = fmt::format("{}: the game is longer than {} bytes", place(), kMaxGameBytes);
      text_.clear();
      decided_size = 0;
      is_broken = true;
    }
    text_.append(line) += '\n';
    has_content = has_content || (!line.empty() && !line.starts_with('\'') && line != "/");
    if (owner == LineOwner::kUndecided) return;
    decided_size = text_.size();
    is_broken = is_broken || (!fault_.empty() && !line.empty());
  };
  text_.clear();
  const std::string first_text = std::exchange(next_lines_, {});
  const std::vector<std::string_view> first_lines = split_lines(first_text);
  place_ = stream_.line_number() + 1 - first_lines.size();
  for (const std::string_view line : first_lines) add(line, boundary.owner_of(line));
  while (const auto line = read_line()) {
    if (!fault_.empty() && !has_content && !is_broken) return false;
    if (format_ == RecordFormat::kCsa && *line == "/" && (has_content || is_broken)) break;
    const LineOwner owner = boundary.owner_of(*line);
    if (owner == LineOwner::kNextGame) {
      next_lines_ = fmt::format("{}{}\n", text_.substr(decided_size), *line);
      text_.resize(decided_size);
      break;
    }
    add(*line, owner);
  }
  return has_content && !is_broken;
}

}  // namespace tokin
