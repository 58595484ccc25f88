#include "book/yaneuraou.h"

#include <fmt/ranges.h>

#include "engine/formats/sfen.h"
#include "io/error.h"
#include "io/files.h"
#include "io/text.h"

namespace tokin::book {
namespace {

bool is_book_comment(std::string_view text) { return text.starts_with('#') || text.starts_with("//"); }

bool is_absent(std::string_view field) {
  return field.empty() || field == "none" || field == "None" || field == "resign" || field == "win";
}

// An SFEN without its move number, and with single spaces.
std::string without_number(std::string_view sfen) {
  std::vector<std::string_view> words = split_words(sfen);
  if (words.size() > 3) words.resize(3);
  return fmt::format("{}", fmt::join(words, " "));
}

template <class Integer>
void parse_book_number(std::string_view field, Integer& value) {
  if (is_absent(field)) return;
  const auto number = parse_integer<Integer>(field);
  if (!number) throw Error("{} is not a number", in_quotes(field));
  value = *number;
}

using BookFields = std::array<std::string_view, 5>;

// Extra spaces mean nothing, except that ShogiHome leaves fields empty: "7g7f none   8" has a count and no score. That
// is so if ending a field at each space puts the reply second, or leaves it out, and the last number fifth, and
// gives no negative depth.
BookFields book_fields(std::string_view line) {
  BookFields words;
  BookFields spaced;
  std::size_t count = 0;
  std::size_t last = 0;
  for (std::size_t index = 0; !line.empty() && !is_book_comment(line) && count < words.size(); ++index) {
    const std::string_view field = line.substr(0, line.find_first_of(" \t"));
    line.remove_prefix(std::min(line.size(), field.size() + 1));
    if (field.empty()) continue;
    const bool is_remark =
        last == spaced.size() - 1 && !spaced[1].empty() && !is_absent(field) && !parse_integer<std::int64_t>(field);
    if (is_remark) break;
    words[count++] = field;
    if (index < spaced.size()) spaced[index] = field;
    last = index;
  }
  const bool lacks_reply = spaced[1].empty() && parse_integer<int>(words[1]);
  const bool has_empty_fields = lacks_reply ? last < spaced.size() : !spaced[1].empty() && last == spaced.size() - 1;
  return has_empty_fields && !spaced[3].starts_with('-') ? spaced : words;
}

// "move reply score depth count"
Entry parse_book_move(std::string_view line) {
  const BookFields fields = book_fields(line);
  Entry entry{.has_score = !is_absent(fields[2])};
  if (!is_absent(fields[0])) entry.move = parse_usi_move(fields[0]);
  if (!is_absent(fields[1])) entry.reply = parse_usi_move(fields[1]);
  parse_book_number(fields[2], entry.score);
  parse_book_number(fields[3], entry.depth);
  parse_book_number(fields[4], entry.count);
  return entry;
}

// Reads on from any byte of a book.
class BookCursor {
 public:
  BookCursor(std::ifstream& file, std::uint64_t offset) : start_(offset), stream_(file, kChunk) {
    file.clear();
    file.seekg(static_cast<std::streamoff>(offset));
  }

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
  void skip_line() { stream_.read_line(); }

  std::string_view sfen() const { return sfen_; }
  // Of the latest line.
  std::uint64_t offset() const { return offset_; }
  std::uint64_t line_number() const { return stream_.line_number(); }

 private:
  static constexpr std::size_t kChunk = 4096;

  std::uint64_t start_;
  ByteStream stream_;
  std::uint64_t offset_ = 0;
  std::string_view sfen_;
};

class YaneuraOuBook : public EntrySource {
 public:
  YaneuraOuBook(std::ifstream file, std::uint64_t size, std::uint64_t max_indexed_bytes)
      : file_(std::move(file)), size_(size) {
    if (size <= max_indexed_bytes || !looks_sorted()) make_index();
  }

  std::vector<Entry> find(const Position& position) override {
    std::vector<Entry> chosen;
    for (const std::uint64_t offset : index_.empty() ? search_disk(position) : search_index(position)) {
      BookCursor cursor(file_, offset);
      try {
        cursor.next_position();
        const bool is_exact = parse_sfen(cursor.sfen()).move_number() == position.move_number();
        std::vector<Entry> entries;
        cursor.next_position([&](std::string_view line) {
          if (entries.size() < kMaxLegalMoves) entries.push_back(parse_book_move(line));
        });
        if (is_exact && !entries.empty()) return entries;
        if (chosen.empty()) chosen = std::move(entries);
      } catch (const Error& error) {
        throw Error("byte {}: {}", cursor.offset(), error.what());
      }
    }
    return chosen;
  }

 private:
  // The key of a position and the offset of its line.
  using IndexEntry = std::pair<std::uint64_t, std::uint64_t>;

  // A cursor at the first line that begins at or after the offset.
  BookCursor cursor_from(std::uint64_t offset) {
    BookCursor cursor(file_, offset == 0 ? 0 : offset - 1);
    if (offset > 0) cursor.skip_line();
    return cursor;
  }

  // Whether stretches all over the file, both ends included, are in order and spell their positions as we do.
  bool looks_sorted() {
    constexpr std::uint64_t kStretches = 128;
    const std::uint64_t length = std::min<std::uint64_t>(4096, size_ / kStretches);
    std::string previous;
    try {
      for (std::uint64_t stretch = 0; stretch < kStretches; ++stretch) {
        const std::uint64_t start = (size_ - length) * stretch / (kStretches - 1);
        for (BookCursor cursor = cursor_from(start); cursor.next_position() && cursor.offset() < start + length;) {
          const std::string sfen = without_number(cursor.sfen());
          if (sfen < previous || sfen != without_number(to_sfen(parse_sfen(sfen)))) return false;
          previous = sfen;
        }
      }
    } catch (const Error&) {
      return false;  // Making the index will find the line.
    }
    return !previous.empty();
  }

  void make_index() {
    BookCursor cursor(file_, 0);
    const auto check_move = [&](std::string_view line) {
      if (index_.empty()) throw Error("{} is not a position, so this is no YaneuraOu book", in_quotes(line));
      parse_book_move(line);
    };
    try {
      while (cursor.next_position(check_move)) index_.emplace_back(parse_sfen(cursor.sfen()).key(), cursor.offset());
    } catch (const Error& error) {
      throw Error("line {}: {}", cursor.line_number(), error.what());
    }
    if (index_.empty()) throw Error("there is no position in it");
    std::ranges::sort(index_);
  }

  std::vector<std::uint64_t> search_index(const Position& position) const {
    std::vector<std::uint64_t> offsets;
    auto entry = std::ranges::lower_bound(index_, IndexEntry{position.key(), 0});
    for (; entry != index_.end() && entry->first == position.key(); ++entry) offsets.push_back(entry->second);
    return offsets;
  }

  std::vector<std::uint64_t> search_disk(const Position& position) {
    const std::string wanted = without_number(to_sfen(position));
    std::uint64_t first = 0;
    for (std::uint64_t last = size_; first < last;) {
      const std::uint64_t middle = first + (last - first) / 2;
      BookCursor cursor = cursor_from(middle);
      if (cursor.next_position() && without_number(cursor.sfen()) < wanted) {
        first = cursor.offset() + 1;
      } else {
        last = middle;
      }
    }
    std::vector<std::uint64_t> offsets;
    for (BookCursor cursor = cursor_from(first); cursor.next_position() && without_number(cursor.sfen()) == wanted;) {
      offsets.push_back(cursor.offset());
    }
    return offsets;
  }

  std::ifstream file_;
  std::uint64_t size_;
  // Empty if the file is searched on disk.
  std::vector<IndexEntry> index_;
};

}  // namespace

std::unique_ptr<EntrySource> open_yaneuraou(std::ifstream file, std::uint64_t size, std::uint64_t max_indexed_bytes) {
  return std::make_unique<YaneuraOuBook>(std::move(file), size, max_indexed_bytes);
}

void append_yaneuraou(std::string& text, std::string_view sfen, const std::vector<Entry>& entries) {
  text += fmt::format("sfen {}\n", sfen);
  for (const Entry& entry : entries) {
    text += fmt::format("{} {} {} {} {}\n", to_usi(entry.move), entry.reply ? to_usi(entry.reply) : "none", entry.score,
                        entry.depth, entry.count);
  }
}

}  // namespace tokin::book
