#include "book/ybb.h"

#include <array>
#include <cstring>

#include "book/sorted_table.h"
#include "engine/formats/training/packed_position.h"
#include "engine/formats/training/yaneuraou_move.h"
#include "io/little_endian.h"

namespace tokin::book {
namespace {

// The signature and version in 16 bytes, the number of positions, and flags.
constexpr std::size_t kYbbHeaderBytes = 32;
constexpr std::uint64_t kYbbHasDepths = 1;
// The packed position, where its moves begin, its move number, and the number of its moves.
constexpr std::size_t kYbbRowBytes = 44;

using YbbKey = std::array<unsigned char, kPackedPositionBytes>;

YbbKey ybb_key(std::string_view row) {
  YbbKey key;
  std::memcpy(key.data(), row.data(), key.size());
  return key;
}

class YbbBook : public EntrySource {
 public:
  YbbBook(const std::filesystem::path& path, std::uint64_t size) : file_(open_file(path)), size_(size) {
    const std::string header = read_bytes_at(file_, 0, std::min<std::uint64_t>(size, kYbbHeaderBytes));
    if (!header.starts_with(kYbbSignature))
      throw Error("byte 0: {} is missing, so this is no .ybb book", kYbbSignature);
    if (size < kYbbHeaderBytes) throw Error("byte {}: the file is cut short", size);
    const auto flags = load_integer<std::uint64_t>(&header[24]);
    if (header.compare(kYbbSignature.size(), 3, "V1\0", 3) != 0 || flags > kYbbHasDepths) {
      throw Error("byte {}: this is a later version of .ybb than V1, which is the one that is read",
                  kYbbSignature.size());
    }
    has_depths_ = flags == kYbbHasDepths;
    const auto rows = load_integer<std::uint64_t>(&header[16]);
    if (rows == 0) throw Error("there is no position in it");
    if (rows > (size - kYbbHeaderBytes) / kYbbRowBytes) throw Error("byte {}: the file is cut short", size);
    const SortedTable<YbbKey>::Shape shape{kYbbHeaderBytes, rows, kYbbRowBytes, ybb_key, ".ybb"};
    moves_start_ = shape.offset(rows);
    index_ = std::make_unique<SortedTable<YbbKey>>(path, shape, kMostCheckedBytes);
    entries_of(index_->row(rows - 1));
  }

  bool wait_until_complete(std::chrono::milliseconds at_most) override { return index_->wait_until_complete(at_most); }

  std::vector<Entry> find(const Position& position) override {
    if (position.king_square(kBlack) == kNoSquare || position.king_square(kWhite) == kNoSquare) return {};
    std::string key;
    append_packed(key, position, Packing::kPackedSfen);
    const std::vector<std::string> rows = index_->rows_with(ybb_key(key), 1);
    return rows.empty() ? std::vector<Entry>{} : entries_of(rows[0]);
  }

  void read_all(const EntryVisitor& visit) override {
    std::uint64_t offset = kYbbHeaderBytes;
    index_->for_each_row([&](std::string_view row, double fraction) {
      Position position;
      try {
        position = unpack_position(row, Packing::kPackedSfen, std::max<int>(1, load_integer<std::uint16_t>(&row[40])));
      } catch (const Error& error) {
        throw Error("byte {}: {}", offset, error.what());
      }
      visit.at_position(position, entries_of(row));
      visit.on_progress(fraction);
      offset += kYbbRowBytes;
    });
  }

 private:
  std::vector<Entry> entries_of(std::string_view row) {
    const std::size_t move_bytes = has_depths_ ? 6 : 4;
    const auto offset = load_integer<std::uint64_t>(&row[32]);
    const std::size_t length = move_bytes * load_integer<std::uint16_t>(&row[42]);
    if (offset > size_ || moves_start_ + offset + length > size_) throw Error("byte {}: the file is cut short", size_);
    const std::string bytes = read_bytes_at(file_, moves_start_ + offset, length);
    std::vector<Entry> entries;
    for (std::size_t at = 0; at < length && entries.size() < kMaxLegalMoves; at += move_bytes) {
      entries.push_back({.move = from_yaneuraou_move(load_integer<std::uint16_t>(&bytes[at])),
                         .score = load_integer<std::int16_t>(&bytes[at + 2]),
                         .depth = has_depths_ ? load_integer<std::uint16_t>(&bytes[at + 4]) : 0});
    }
    return entries;
  }

  std::ifstream file_;
  std::uint64_t size_;
  std::unique_ptr<SortedTable<YbbKey>> index_;
  std::uint64_t moves_start_ = 0;
  bool has_depths_ = false;
};

}  // namespace

std::unique_ptr<EntrySource> open_ybb(const std::filesystem::path& path, std::uint64_t size) {
  return std::make_unique<YbbBook>(path, size);
}

}  // namespace tokin::book
