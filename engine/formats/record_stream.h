#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "engine/formats/record_format.h"
#include "engine/formats/training/entry_reader.h"
#include "io/files.h"

namespace tokin {

// The games of one stream of bytes.
class RecordStream {
 public:
  static constexpr std::size_t kMaxGameBytes = 16 << 20;

  RecordStream(ByteStream stream, RecordFormat format)
      : stream_(std::move(stream)), format_(format), entries_(format) {}
  RecordStream(ByteStream::Source source, RecordFormat format) : RecordStream(ByteStream(std::move(source)), format) {}

  // False at the end. An Error names the line or the byte, as the record's warnings do. The next call then goes on with
  // the next game, unless is_lost().
  bool next(GameRecord& record);
  // Whether the rest of the stream cannot be read.
  bool is_lost() const { return is_lost_; }

  RecordFormat format() const { return format_; }
  // Where the latest game began: "line 12" or "byte 380".
  std::string place() const;

 private:
  bool next_entry(GameRecord& record);
  bool next_text(GameRecord& record);
  std::optional<std::string_view> read_line();
  bool cut_line();
  template <class Boundary>
  bool cut_text();
  void add_place(GameRecord& record) const;

  ByteStream stream_;
  RecordFormat format_;
  EntryReader entries_;
  std::uint64_t place_ = 0;
  std::string text_;
  // The lines of the next game that were read before it was clear that they are not this one's.
  std::string next_lines_;
  // An error that has yet to be given, and after which reading goes on.
  std::string fault_;
  bool is_lost_ = false;
};

}  // namespace tokin
