#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "engine/formats/record.h"
#include "engine/formats/usi_record.h"

namespace tokin {

enum class RecordFormat { kCsa, kKif, kKi2, kUsi, kHcpe, kHcpe3, kPsv };

// For --format: "auto", then the formats in order.
constexpr std::array<std::string_view, 8> kRecordFormatChoices = {"auto", "csa",  "kif",   "ki2",
                                                                  "usi",  "hcpe", "hcpe3", "psv"};

// By a name from the list above, or by an extension.
std::optional<RecordFormat> record_format_named(std::string_view name);
// By the extension, looking past that of a compression.
std::optional<RecordFormat> record_format_of_file(std::string_view name);

constexpr bool is_japanese_format(RecordFormat format) {
  return format == RecordFormat::kKif || format == RecordFormat::kKi2;
}
constexpr bool is_training_format(RecordFormat format) { return format >= RecordFormat::kHcpe; }

// Appends one game, text in UTF-8. Throws if the format cannot hold it. Games in CSA need kCsaSeparator between them.
void append_record(std::string& bytes, const GameRecord& record, RecordFormat format);
constexpr std::string_view kCsaSeparator = "/\n";

}  // namespace tokin
