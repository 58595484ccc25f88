#pragma once

#include <cstdint>
#include <string>

#include "engine/formats/record_format.h"
#include "engine/formats/training/psv_move_code.h"
#include "io/files.h"

namespace tokin {

// The games of one stream of bytes.
class RecordStream {
 public:
  static constexpr std::size_t kMaxGameBytes = 16 << 20;

  RecordStream(ByteStream::Source source, RecordFormat format) : stream_(std::move(source)), format_(format) {}

  // False at the end. An Error names the line or the byte; the next call goes on with the next game, if that can still
  // be found. The record's warnings name their place too.
  bool next(GameRecord& record);

  // Where the latest game began: "line 12" or "byte 380".
  std::string place() const;

 private:
  bool cut_game();
  bool cut_entry();
  bool cut_line();
  template <class Boundary>
  bool cut_text();
  void parse_game(GameRecord& record);

  ByteStream stream_;
  RecordFormat format_;
  std::string_view game_;
  std::uint64_t place_ = 0;
  std::string text_;
  // The first line of a game that no separator announced.
  std::string held_line_;
  PsvMoveCode psv_code_;
  bool is_lost_ = false;
};

}  // namespace tokin
