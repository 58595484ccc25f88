#include "engine/formats/record_writer.h"

#include "engine/formats/kif/kif_writer.h"
#include "engine/formats/training/training_records.h"
#include "io/error.h"
#include "io/text.h"

namespace tokin {

OutputFormat output_format(std::string_view file, std::string_view name) {
  const std::string chosen = name == "auto" ? extension_of(without_compression(file)) : std::string(name);
  if (const auto format = record_format_named(chosen == "txt" ? "usi" : chosen)) {
    return {*format, chosen == "kif" || chosen == "ki2"};
  }
  if (name != "auto") throw Error("{} is not a format of records", in_quotes(name));
  throw Error(
      "{} does not end in .csa, .kif, .kifu, .ki2, .usi, .sfen, .hcpe, .hcpe3 or .psv; --out-format can state the "
      "format",
      file);
}

void RecordWriter::shuffle(std::uint64_t seed, std::size_t most_bytes) {
  shuffler_.emplace(file_.temporary_path(), seed, most_bytes);
}

std::optional<std::string> RecordWriter::write(const GameRecord& record) {
  bytes_.clear();
  try {
    append_record(bytes_, record, format_.format);
  } catch (const Error& error) {
    return error.what();
  }
  if (format_.is_shift_jis) bytes_ = in_kif_encoding(bytes_);
  if (!shuffler_) {
    put(bytes_);
    return std::nullopt;
  }
  const std::size_t item = format_.format == RecordFormat::kHcpe  ? kHcpeBytes
                           : format_.format == RecordFormat::kPsv ? kPsvBytes
                                                                  : bytes_.size();
  for (std::size_t at = 0; at < bytes_.size(); at += item) shuffler_->add(std::string_view(bytes_).substr(at, item));
  return std::nullopt;
}

void RecordWriter::finish() {
  if (shuffler_) shuffler_->drain([this](std::string_view item) { put(item); });
}

void RecordWriter::put(std::string_view bytes) {
  if (format_.format == RecordFormat::kCsa && !is_empty_) file_.write(kCsaSeparator);
  file_.write(bytes);
  is_empty_ = false;
}

}  // namespace tokin
