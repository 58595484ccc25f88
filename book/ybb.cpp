#include "book/ybb.h"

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

std::string ybb_key(std::string_view row) { return std::string(row.substr(0, kPackedPositionBytes)); }

class YbbBook : public EntrySource {
 public:
  YbbBook(std::ifstream file, std::uint64_t size) : file_(std::move(file)), size_(size) {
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
    index_.rows = load_integer<std::uint64_t>(&header[16]);
    if (index_.rows == 0) throw Error("there is no position in it");
    if (index_.rows > (size - kYbbHeaderBytes) / kYbbRowBytes) throw Error("byte {}: the file is cut short", size);
    index_.check_order(".ybb");
    entries_of(index_.row(index_.rows - 1));
  }

  std::vector<Entry> find(const Position& position) override {
    if (position.king_square(kBlack) == kNoSquare || position.king_square(kWhite) == kNoSquare) return {};
    std::string key;
    append_packed(key, position, Packing::kPackedSfen);
    const std::uint64_t index = index_.lower_bound(key);
    if (index == index_.rows) return {};
    const std::string row = index_.row(index);
    return row.starts_with(key) ? entries_of(row) : std::vector<Entry>{};
  }

 private:
  std::vector<Entry> entries_of(std::string_view row) {
    const std::size_t move_bytes = has_depths_ ? 6 : 4;
    const std::uint64_t moves_start = index_.offset(index_.rows);
    const auto offset = load_integer<std::uint64_t>(&row[32]);
    const std::size_t length = move_bytes * load_integer<std::uint16_t>(&row[42]);
    if (offset > size_ || moves_start + offset + length > size_) throw Error("byte {}: the file is cut short", size_);
    const std::string bytes = read_bytes_at(file_, moves_start + offset, length);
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
  SortedTable<std::string> index_{file_, kYbbHeaderBytes, 0, kYbbRowBytes, ybb_key};
  bool has_depths_ = false;
};

}  // namespace

std::unique_ptr<EntrySource> open_ybb(std::ifstream file, std::uint64_t size) {
  return std::make_unique<YbbBook>(std::move(file), size);
}

}  // namespace tokin::book
