#include "engine/formats/record_format.h"

#include <algorithm>

#include "engine/formats/csa/csa.h"
#include "engine/formats/kif/kif_writer.h"
#include "engine/formats/sfen.h"
#include "engine/formats/training/training_records.h"
#include "io/archive.h"
#include "io/files.h"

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
