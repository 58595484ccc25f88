#include "engine/formats/record_reader.h"

#include <utility>

#include "io/text.h"

namespace tokin {

RecordReader::RecordReader(const std::vector<std::filesystem::path>& inputs, std::optional<RecordFormat> format,
                           Handler on_skip, Handler on_warning)
    : files_(inputs), format_(format), on_skip_(std::move(on_skip)), on_warning_(std::move(on_warning)) {}

bool RecordReader::next(GameRecord& record) {
  while (stream_ || open_next_stream()) {
    if (!next_in_stream(record)) continue;
    ++games_;
    warn_about(record);
    return true;
  }
  if (games_ == 0 && skipped_ == 0) {
    throw Error("the input has no usable game: no file in it has the extension of a record; --format can state one");
  }
  if (games_ == 0) throw Error("the input has no usable game; {} skipped, first {}", skipped_, first_problem_);
  if (unread_files_ == 0) return false;
  throw PartlyUnread("{} of the input's files could not be read to the end, first {}", unread_files_, first_unread_);
}

std::string RecordReader::place() const {
  return stream_ ? with_file(stream_->place()) : without_control_codes(files_.name());
}

std::string RecordReader::place_of_variations(const GameRecord& record) const {
  return record.variations.empty() ? place() : with_file(fmt::format("line {}", record.variations[0].line));
}

// False after a broken game, and at the stream's end, which closes it.
bool RecordReader::next_in_stream(GameRecord& record) {
  if (!stream_) return false;
  RecordStream& stream = *stream_;
  std::string fault;
  try {
    if (stream.next(record)) return has_game_ = true;
  } catch (const Error& error) {
    fault = error.what();
  }
  if (stream.is_lost()) {
    lose_rest(fault);
  } else if (fault.empty()) {
    stream_.reset();
    if (!has_game_ && broken_games_ == 0) skip("there is no game in it");
  } else {
    skip(fault);
    const std::uint64_t most = is_training_format(stream.format()) ? kMaxBrokenEntries : kMaxBrokenTexts;
    if (++broken_games_ == most && !has_game_) {
      lose_rest(fmt::format("{}: the first {} games are all broken", stream.place(), most));
    }
  }
  return false;
}

// False at the end of the input. True may still leave no stream open, if the file is no record or cannot be read.
bool RecordReader::open_next_stream() {
  try {
    if (!files_.next()) return false;
  } catch (const Error& error) {
    lose_rest(error.what());
    return true;
  }
  ByteStream bytes(files_.source());
  std::optional<RecordFormat> format = format_ ? format_ : record_format_of_file(files_.name());
  if (!format && is_text_file(files_.name())) {
    format = record_format_of_text(bytes);
    // A list of positions in a folder may be anything, such as the openings of its games.
    if (!files_.was_named() && format == RecordFormat::kUsi) format.reset();
    if (files_.was_named() && !format) format = RecordFormat::kUsi;
  }
  if (format) {
    stream_.emplace(std::move(bytes), *format);
    has_game_ = false;
    broken_games_ = 0;
  } else if (files_.was_named()) {
    skip("the extension is not that of a record; --format can state the format");
  }
  return true;
}

void RecordReader::warn_about(const GameRecord& record) const {
  if (!on_warning_) return;
  for (const std::string& warning : record.warnings) on_warning_(with_file(warning));
  if (!record.variations.empty() && !keeps_variations_) {
    on_warning_(fmt::format("{}: the variations are left out", place_of_variations(record)));
  }
}

// The name in an archive can be any bytes, and may differ in encoding from the text.
std::string RecordReader::with_file(std::string_view text) const {
  return without_control_codes(files_.name()) + ": " + without_control_codes(text);
}

void RecordReader::skip(std::string_view cause) {
  const std::string message = with_file(cause);
  if (skipped_++ == 0) first_problem_ = message;
  if (on_skip_) on_skip_(message);
}

void RecordReader::lose_rest(std::string_view cause) {
  stream_.reset();
  if (unread_files_++ == 0) first_unread_ = with_file(cause);
  skip(fmt::format("{}; the rest of the file is not read", cause));
}

}  // namespace tokin
