#include "engine/formats/training/entry_reader.h"

#include "engine/formats/training/packed_position.h"
#include "engine/formats/training/training_records.h"
#include "io/error.h"

namespace tokin {

EntryReader::Status EntryReader::next(ByteStream& stream, GameRecord& record, std::string& fault) {
  if (format_ == RecordFormat::kPsv) psv_code_.review(stream);
  if (stream.peek(1).empty()) return kEnd;
  std::size_t size = 0;
  try {
    size = size_at(stream, 0);
    const std::string_view bytes = stream.peek_at(0, size);
    if (bytes.size() < size) throw Error("the file ends {} bytes into an entry", bytes.size());
    decode(bytes, psv_code_, record);
    stream.read(size);
    broken_in_a_row_ = 0;
    return kEntry;
  } catch (const Error& error) {
    fault = error.what();
  }
  stream.peek(size);  // Throws if the entry is short only because the stream itself has failed.
  stream.read(bytes_to_skip(stream, size, fault));
  ++broken_in_a_row_;
  return kBroken;
}

std::size_t EntryReader::size_at(ByteStream& stream, std::size_t start) const {
  if (format_ == RecordFormat::kHcpe3) return hcpe3_size(stream, start);
  return format_ == RecordFormat::kHcpe ? kHcpeBytes : kPsvBytes;
}

void EntryReader::decode(std::string_view bytes, PsvMoveCode& code, GameRecord& record) const {
  if (format_ == RecordFormat::kHcpe) decode_hcpe(bytes, record);
  if (format_ == RecordFormat::kHcpe3) decode_hcpe3(bytes, record);
  if (format_ == RecordFormat::kPsv) decode_psv(bytes, code, record);
}

// Whether the stream ends there, or goes on with a position, as every entry does.
bool EntryReader::is_boundary(ByteStream& stream, std::size_t start) const try {
  const std::string_view bytes = stream.peek_at(start, kPackedPositionBytes);
  if (bytes.size() < kPackedPositionBytes) return bytes.empty() && !stream.peek_at(start - 1, 1).empty();
  unpack_position(bytes, format_ == RecordFormat::kPsv ? Packing::kPackedSfen : Packing::kHcp);
  return true;
} catch (const Error&) {
  return false;
}

bool EntryReader::is_sound_entry(ByteStream& stream, std::size_t start) const try {
  constexpr std::size_t kEnoughToTell = 64;
  if (format_ == RecordFormat::kHcpe3 && !may_begin_hcpe3(stream.peek_at(start, kEnoughToTell))) return false;
  if (!is_boundary(stream, start)) return false;
  const std::size_t size = size_at(stream, start);
  const std::string_view bytes = stream.peek_at(start, size);
  if (bytes.size() < size) return false;
  GameRecord record;
  PsvMoveCode code = psv_code_;
  decode(bytes, code, record);
  // One legal move in a possible position can be chance.
  return record.moves.size() > 1 || is_boundary(stream, start + size);
} catch (const Error&) {
  return false;
}

// `size` is what the broken entry claims, or 0. It is wrong if the entry was cut short, or if a count in it is damaged.
std::size_t EntryReader::bytes_to_skip(ByteStream& stream, std::size_t size, std::string& fault) const {
  const bool is_fixed_size = format_ != RecordFormat::kHcpe3;
  if (is_fixed_size) {
    // Searching is slow, so in a long run of noise only some entries get it.
    const bool is_worth_a_search = broken_in_a_row_ < 256 || broken_in_a_row_ % 64 == 0;
    if (!is_worth_a_search || is_boundary(stream, size)) return size;
  }
  const bool may_be_whole = size > 0 && is_boundary(stream, size);
  const std::size_t limit = is_fixed_size || may_be_whole ? size : kMaxSearchBytes;
  for (std::size_t start = 1; start < limit; ++start) {
    const bool is_end = stream.peek_at(start, 1).empty();
    if (!is_end && !is_sound_entry(stream, start)) continue;
    fault += is_end ? fmt::format("; those last {} bytes hold no whole entry", start)
                    : fmt::format("; the next entry is {} bytes on", start);
    return start;
  }
  if (limit == size) return size;
  throw Error("{}, and no game begins in the next {} bytes", fault, kMaxSearchBytes);
}

}  // namespace tokin
