#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <string_view>

#include "book/entry.h"
#include "io/files.h"
#include "io/text.h"

// The lines of a .db book.
namespace tokin::book {

bool is_book_comment(std::string_view text);

// "move reply score depth count". Throws Error.
Entry parse_book_move(std::string_view line);

// What identifies a position and sorts a book: the SFEN as to_sfen() spells it, without the move number. An SFEN that
// cannot be read is its own key. Valid while `sfen` and `storage` are.
std::string_view book_key(std::string_view sfen, std::string& storage);

// Reads a book's positions from any byte on.
class BookCursor {
 public:
  // For reading a whole file.
  static constexpr std::size_t kScanChunk = 1 << 16;

  // Starts at the first line that begins at or after `offset`, and reads `chunk` bytes at a time.
  BookCursor(std::istream& file, std::uint64_t offset, std::size_t chunk = 4096);

  // Goes to the next sfen line, and hands each line of a move before it to visit(). False at the end.
  template <class Visit>
  bool next_position(Visit visit) {
    while (true) {
      offset_ = start_ + stream_.offset();
      const auto line = stream_.read_line();
      if (!line) return false;
      sfen_ = *line;
      if (consume(sfen_, "sfen ") || consume(sfen_, "sfen\t")) return true;
      if (!line->empty() && !is_book_comment(*line)) visit(*line);
    }
  }
  bool next_position() {
    return next_position([](std::string_view) {});
  }

  // These two are valid until the cursor moves.
  std::string_view sfen() const { return sfen_; }
  std::string_view key() { return book_key(sfen_, key_); }
  // Of the latest line.
  std::uint64_t offset() const { return offset_; }
  std::uint64_t line_number() const { return stream_.line_number(); }

 private:
  std::uint64_t start_;
  ByteStream stream_;
  std::uint64_t offset_ = 0;
  std::string_view sfen_;
  std::string key_;
};

}  // namespace tokin::book
