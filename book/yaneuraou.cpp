#include "book/yaneuraou.h"

#include <atomic>
#include <future>

#include "book/sorted_table.h"
#include "book/yaneuraou_index.h"
#include "book/yaneuraou_lines.h"
#include "engine/formats/sfen.h"
#include "io/error.h"
#include "io/files.h"
#include "io/text.h"

namespace tokin::book {
namespace {

void check_first_position(std::istream& file) {
  BookCursor cursor(file, 0);
  try {
    const auto refuse = [](std::string_view line) {
      throw Error("{} is not a position, so this is no YaneuraOu book", in_quotes(line));
    };
    if (cursor.next_position(refuse)) {
      parse_sfen(cursor.sfen());
      return;
    }
  } catch (const Error& error) {
    throw Error("line {}: {}", cursor.line_number(), error.what());
  }
  throw Error("there is no position in it");
}

// Reads up to the next position, and returns whether there is one.
bool read_book_moves(BookCursor& cursor, std::vector<Entry>& entries) {
  return cursor.next_position([&](std::string_view line) {
    if (entries.size() < kMaxLegalMoves) entries.push_back(parse_book_move(line));
  });
}

class YaneuraOuBook final : public EntrySource {
 public:
  YaneuraOuBook(const std::filesystem::path& path, std::uint64_t size, std::uint64_t most_checked_bytes)
      : file_(open_file(path)), size_(size) {
    check_first_position(file_);
    if (size <= most_checked_bytes) {
      index_ = YaneuraOuIndex::read_checking(file_);
      return;
    }
    index_ = YaneuraOuIndex::assume_sorted(size);
    // If no thread can start, it runs when it is first waited for.
    true_index_ = std::async(
        std::launch::async | std::launch::deferred,
        [this, size, file = open_file(path)]() mutable { return YaneuraOuIndex::read_order(file, size, is_closing_); });
  }
  ~YaneuraOuBook() override { is_closing_ = true; }

  bool wait_until_complete(std::chrono::milliseconds at_most) override {
    return take_when_ready(true_index_, at_most, index_);
  }

  std::vector<Entry> find(const Position& position) override {
    const std::string sfen = to_sfen(position);
    std::string storage;
    const std::string_view key = book_key(sfen, storage);
    std::vector<Entry> chosen;
    for (const std::uint64_t offset : index_.find(file_, key)) {
      BookCursor cursor(file_, offset);
      try {
        if (!cursor.next_position() || cursor.key() != key) continue;
        const bool is_exact = parse_sfen(cursor.sfen()).move_number() == position.move_number();
        std::vector<Entry> entries;
        read_book_moves(cursor, entries);
        if (is_exact && !entries.empty()) return entries;
        if (chosen.empty()) chosen = std::move(entries);
      } catch (const Error& error) {
        throw Error("byte {}: {}", cursor.offset(), error.what());
      }
    }
    return chosen;
  }

  void read_all(const EntryVisitor& visit) override {
    BookCursor cursor(file_, 0, BookCursor::kScanChunk);
    std::vector<Entry> entries;
    try {
      for (bool has_position = cursor.next_position(); has_position; entries.clear()) {
        const Position position = parse_sfen(cursor.sfen());
        has_position = read_book_moves(cursor, entries);
        visit.at_position(position, entries);
        visit.on_progress(static_cast<double>(cursor.offset()) / size_);
      }
    } catch (const Error& error) {
      throw Error("line {}: {}", cursor.line_number(), error.what());
    }
  }

 private:
  std::ifstream file_;
  std::uint64_t size_;
  YaneuraOuIndex index_;
  std::atomic<bool> is_closing_ = false;
  // Last, as its destructor waits for the thread.
  std::future<YaneuraOuIndex> true_index_;
};

}  // namespace

std::unique_ptr<EntrySource> open_yaneuraou(const std::filesystem::path& path, std::uint64_t size,
                                            std::uint64_t most_checked_bytes) {
  return std::make_unique<YaneuraOuBook>(path, size, most_checked_bytes);
}

void append_yaneuraou(std::string& text, std::string_view sfen, const std::vector<Entry>& entries) {
  text += fmt::format("sfen {}\n", sfen);
  for (const Entry& entry : entries) {
    text += fmt::format("{} {} {} {} {}\n", to_usi(entry.move), entry.reply ? to_usi(entry.reply) : "none",
                        entry.has_score ? std::to_string(entry.score) : "none", entry.depth, entry.count);
  }
}

}  // namespace tokin::book
