#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/formats/record.h"
#include "engine/formats/usi_record.h"
#include "io/files.h"

namespace tokin {

enum class RecordFormat { kCsa, kKif, kKi2, kUsi, kHcpe, kHcpe3, kPsv };

// For --format: "auto", then the formats in order.
constexpr std::array<std::string_view, 8> kRecordFormatChoices = {"auto", "csa",  "kif",   "ki2",
                                                                  "usi",  "hcpe", "hcpe3", "psv"};

// By a name from the list above, or by an extension.
std::optional<RecordFormat> record_format_named(std::string_view name);
// By the extension, looking past that of a compression.
std::optional<RecordFormat> record_format_of_file(std::string_view name);
// Whether the name ends in .txt, which leaves the format open.
bool is_text_file(std::string_view name);
// By the first line that only one of CSA, KIF or KI2, and USI could have. Reads nothing off the stream.
std::optional<RecordFormat> record_format_of_text(ByteStream& stream);

constexpr bool is_japanese_format(RecordFormat format) {
  return format == RecordFormat::kKif || format == RecordFormat::kKi2;
}
constexpr bool is_training_format(RecordFormat format) { return format >= RecordFormat::kHcpe; }

// Appends one game, text in UTF-8. Throws if the format cannot hold it. Games in CSA need kCsaSeparator between them.
void append_record(std::string& bytes, const GameRecord& record, RecordFormat format);
constexpr std::string_view kCsaSeparator = "/\n";

// What append_record() leaves out of this game, such as "variations". USI and the training formats are for moves, so
// names, ratings, times and scores do not count there.
std::vector<std::string_view> parts_left_out(const GameRecord& record, RecordFormat format);

}  // namespace tokin
