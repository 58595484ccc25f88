#include "book/apery.h"

#include <random>
#include <utility>

#include "book/sorted_table.h"
#include "engine/formats/training/scaled_count.h"
#include "io/error.h"
#include "io/little_endian.h"

namespace tokin::book {
namespace {

constexpr std::size_t kAperyEntryBytes = 16;

std::uint64_t stored_apery_key(std::string_view row) { return load_integer<std::uint64_t>(row.data()); }

void add_apery_row(std::vector<Entry>& entries, std::string_view row) {
  const Move move = Move::from_bits(load_integer<std::uint16_t>(&row[8]));
  // Of joined books that have the same move, the first counts.
  if (entries.size() == kMaxLegalMoves || std::ranges::find(entries, move, &Entry::move) != entries.end()) return;
  entries.push_back(
      {.move = move, .score = load_integer<std::int32_t>(&row[12]), .count = load_integer<std::uint16_t>(&row[10])});
}

// The format cannot leave a score out, so books without scores have 0 throughout.
std::vector<Entry> without_blank_scores(std::vector<Entry> entries) {
  if (std::ranges::all_of(entries, [](const Entry& entry) { return entry.score == 0; })) {
    for (Entry& entry : entries) entry.has_score = false;
  }
  return entries;
}

class AperyBook : public EntrySource {
 public:
  AperyBook(const std::filesystem::path& path, std::uint64_t rows, std::uint64_t most_checked_bytes)
      : table_(path, {0, rows, kAperyEntryBytes, stored_apery_key, "Apery"}, most_checked_bytes) {}

  bool wait_until_complete(std::chrono::milliseconds at_most) override { return table_.wait_until_complete(at_most); }

  std::vector<Entry> find(const Position& position) override {
    std::vector<Entry> entries;
    for (const std::string& row : table_.rows_with(apery_key(position), kMaxLegalMoves)) add_apery_row(entries, row);
    return without_blank_scores(std::move(entries));
  }

  void read_all(const EntryVisitor& visit) override {
    std::uint64_t key = 0;
    std::vector<Entry> entries;
    table_.for_each_row([&](std::string_view row, double fraction) {
      if (stored_apery_key(row) != key && !entries.empty()) {
        visit.at_apery_key(key, without_blank_scores(std::exchange(entries, {})));
        visit.on_progress(fraction);
      }
      key = stored_apery_key(row);
      add_apery_row(entries, row);
    });
    visit.at_apery_key(key, without_blank_scores(std::move(entries)));
  }

 private:
  SortedTable<std::uint64_t> table_;
};

}  // namespace

std::uint64_t apery_key(const Position& position) {
  constexpr int kHandKeys = kPieceCount * kSquareCount;
  constexpr int kKeysPerHandPiece = 19;
  static const auto keys = [] {
    std::array<std::uint64_t, kHandKeys + kHandOrder.size() * kKeysPerHandPiece + 1> numbers{};
    std::ranges::generate(numbers, std::mt19937_64());
    return numbers;
  }();
  std::uint64_t key = position.mover() == kWhite ? keys.back() : 0;
  position.occupied().for_each([&](Square square) { key ^= keys[kSquareCount * position.piece_on(square) + square]; });
  for (std::size_t kind = 0; kind < kHandOrder.size(); ++kind) {
    key ^= keys[kHandKeys + kKeysPerHandPiece * kind + position.hand(position.mover()).count(kHandOrder[kind])];
  }
  return key;
}

std::unique_ptr<EntrySource> open_apery(const std::filesystem::path& path, std::uint64_t size,
                                        std::uint64_t most_checked_bytes) {
  if (size % kAperyEntryBytes != 0) {
    throw Error("byte {}: the file ends inside an entry; it is cut short, or no Apery book",
                size - size % kAperyEntryBytes);
  }
  return std::make_unique<AperyBook>(path, size / kAperyEntryBytes, most_checked_bytes);
}

void append_apery(std::string& bytes, std::uint64_t key, const std::vector<Entry>& entries) {
  for (const Entry& entry : entries) {
    append_integer<std::uint64_t>(bytes, key);
    append_integer<std::uint16_t>(bytes, entry.move.bits());
    append_integer<std::uint16_t>(bytes, scaled_to_16_bits(entry.count, entries[0].count));
    append_integer<std::int32_t>(bytes, entry.score);
  }
}

}  // namespace tokin::book
