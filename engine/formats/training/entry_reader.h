#pragma once

#include <cstdint>
#include <string>

#include "engine/formats/record_format.h"
#include "engine/formats/training/psv_move_code.h"
#include "io/files.h"

namespace tokin {

// Reads the entries of an hcpe, hcpe3 or psv stream, and finds the next one after damage.
class EntryReader {
 public:
  // How far the next hcpe3 game is looked for.
  static constexpr std::size_t kMaxSearchBytes = 16 << 20;

  explicit EntryReader(RecordFormat format) : format_(format) {}

  enum Status : std::uint8_t { kEnd, kEntry, kBroken };
  // A broken entry is passed over, and `fault` says what is wrong with it. An Error means that no more can be read.
  Status next(ByteStream& stream, GameRecord& record, std::string& fault);

 private:
  std::size_t size_at(ByteStream& stream, std::size_t start) const;
  void decode(std::string_view bytes, PsvMoveCode& code, GameRecord& record) const;
  bool is_boundary(ByteStream& stream, std::size_t start) const;
  bool is_sound_entry(ByteStream& stream, std::size_t start) const;
  std::size_t bytes_to_skip(ByteStream& stream, std::size_t size, std::string& fault) const;

  RecordFormat format_;
  PsvMoveCode psv_code_;
  std::uint64_t broken_in_a_row_ = 0;
};

}  // namespace tokin
