#include "book/apery.h"

#include <random>

#include "engine/formats/scaled_count.h"
#include "io/error.h"
#include "io/little_endian.h"

namespace tokin::book {
namespace {

constexpr std::size_t kAperyEntryBytes = 16;

class AperyBook : public EntrySource {
 public:
  AperyBook(std::ifstream file, std::uint64_t size) : file_(std::move(file)), count_(size / kAperyEntryBytes) {
    if (size % kAperyEntryBytes != 0) {
      throw Error("byte {}: the file ends inside an entry; it is cut short, or no Apery book", offset(count_));
    }
    check_order();
  }

  std::vector<Entry> find(const Position& position) override {
    const std::uint64_t key = apery_key(position);
    std::uint64_t first = 0;
    for (std::uint64_t last = count_; first < last;) {
      const std::uint64_t middle = first + (last - first) / 2;
      if (read(middle).first < key) {
        first = middle + 1;
      } else {
        last = middle;
      }
    }
    std::vector<Entry> entries;
    for (; first < count_ && entries.size() < kMaxLegalMoves; ++first) {
      const auto [stored_key, entry] = read(first);
      if (stored_key != key) break;
      entries.push_back(entry);
    }
    return entries;
  }

 private:
  static std::uint64_t offset(std::uint64_t index) { return index * kAperyEntryBytes; }

  std::pair<std::uint64_t, Entry> read(std::uint64_t index) {
    std::array<char, kAperyEntryBytes> bytes{};
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(offset(index)));
    if (!file_.read(bytes.data(), bytes.size())) throw Error("byte {}: the file cannot be read", offset(index));
    return {load_integer<std::uint64_t>(bytes.data()),
            {.move = Move::from_bits(load_integer<std::uint16_t>(&bytes[8])),
             .score = load_integer<std::int32_t>(&bytes[12]),
             .count = load_integer<std::uint16_t>(&bytes[10])}};
  }

  // A few samples are enough to tell a book from the other things that are called .bin.
  void check_order() {
    constexpr std::uint64_t kSamples = 64;
    std::uint64_t previous = 0;
    for (std::uint64_t sample = 0; sample <= kSamples; ++sample) {
      const std::uint64_t index = (count_ - 1) * sample / kSamples;
      const std::uint64_t key = read(index).first;
      if (key < previous) throw Error("byte {}: the keys are not sorted, so this is no Apery book", offset(index));
      previous = key;
    }
  }

  std::ifstream file_;
  std::uint64_t count_;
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
