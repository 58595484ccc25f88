#include "engine/formats/record_reader.h"

#include <utility>

#include "io/error.h"

namespace tokin {

RecordReader::RecordReader(const std::vector<std::filesystem::path>& inputs, std::optional<RecordFormat> format,
                           Handler on_skip, Handler on_warning)
    : files_(inputs), format_(format), on_skip_(std::move(on_skip)), on_warning_(std::move(on_warning)) {}

bool RecordReader::next(GameRecord& record) {
  while (true) {
    try {
      if (!next_or_throw(record)) break;
      broken_in_a_row_ = 0;
      ++games_;
      for (const std::string& warning : record.warnings) {
        if (on_warning_) on_warning_(fmt::format("{}: {}", files_.name(), warning));
      }
      return true;
    } catch (const Error& error) {
      skip(error.what());
    }
  }
  if (games_ > 0) return false;
  if (skipped_ > 0) throw Error("the input has no usable game; {} skipped, first {}", skipped_, first_problem_);
  throw Error("the input has no usable game: no file in it has the extension of a record; --format can state one");
}

std::string RecordReader::place() const {
  return stream_ ? fmt::format("{}: {}", files_.name(), stream_->place()) : files_.name();
}

bool RecordReader::next_or_throw(GameRecord& record) {
  while (true) {
    if (stream_) {
      const bool is_first = std::exchange(stream_is_untouched_, false);
      const bool is_hopeless = broken_in_a_row_ >= kMaxBrokenInARow;
      if (!is_hopeless && stream_->next(record)) return true;
      stream_.reset();
      if (is_hopeless) throw Error("the rest is skipped after {} broken games in a row", kMaxBrokenInARow);
      if (is_first) throw Error("there is no game in it");
    }
    if (!files_.next()) return false;
    open_stream();
  }
}

void RecordReader::open_stream() {
  std::optional<RecordFormat> format = format_ ? format_ : record_format_of_file(files_.name());
  if (!format) {
    if (!files_.was_named()) return;
    if (extension_of(without_compression(files_.name())) != "txt") {
      throw Error("the extension is not that of a record; --format can state the format");
    }
    format = RecordFormat::kUsi;
  }
  stream_.emplace(files_.source(), *format);
  stream_is_untouched_ = true;
  broken_in_a_row_ = 0;
}

void RecordReader::skip(std::string_view cause) {
  const std::string message = fmt::format("{}: {}", files_.name(), cause);
  ++broken_in_a_row_;
  if (skipped_++ == 0) first_problem_ = message;
  if (on_skip_) on_skip_(message);
}

}  // namespace tokin
