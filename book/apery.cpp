#include "book/apery.h"

#include <random>

#include "book/sorted_table.h"
#include "engine/formats/training/scaled_count.h"
#include "io/error.h"
#include "io/little_endian.h"

namespace tokin::book {
namespace {

constexpr std::size_t kAperyEntryBytes = 16;

std::uint64_t stored_apery_key(std::string_view row) { return load_integer<std::uint64_t>(row.data()); }

class AperyBook : public EntrySource {
 public:
  AperyBook(std::ifstream file, std::uint64_t size)
      : file_(std::move(file)), table_{file_, 0, size / kAperyEntryBytes, kAperyEntryBytes, stored_apery_key} {
    if (size % kAperyEntryBytes != 0) {
      throw Error("byte {}: the file ends inside an entry; it is cut short, or no Apery book",
                  table_.offset(table_.rows));
    }
    table_.check_order("Apery");
  }

  std::vector<Entry> find(const Position& position) override {
    const std::uint64_t key = apery_key(position);
    std::vector<Entry> entries;
    for (std::uint64_t index = table_.lower_bound(key); index < table_.rows && entries.size() < kMaxLegalMoves;
         ++index) {
      const std::string row = table_.row(index);
      if (stored_apery_key(row) != key) break;
      entries.push_back({.move = Move::from_bits(load_integer<std::uint16_t>(&row[8])),
                         .score = load_integer<std::int32_t>(&row[12]),
                         .count = load_integer<std::uint16_t>(&row[10])});
    }
    // The format cannot leave a score out, so books without scores have 0 throughout.
    if (std::ranges::all_of(entries, [](const Entry& entry) { return entry.score == 0; })) {
      for (Entry& entry : entries) entry.has_score = false;
    }
    return entries;
  }

 private:
  std::ifstream file_;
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

std::unique_ptr<EntrySource> open_apery(std::ifstream file, std::uint64_t size) {
  return std::make_unique<AperyBook>(std::move(file), size);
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
