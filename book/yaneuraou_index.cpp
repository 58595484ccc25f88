#include "book/yaneuraou_index.h"

#include <algorithm>
#include <functional>
#include <string>

#include "book/yaneuraou_lines.h"
#include "engine/formats/sfen.h"
#include "io/error.h"

namespace tokin::book {
namespace {

std::uint64_t hash_of_key(std::string_view key) { return std::hash<std::string_view>()(key); }

}  // namespace

YaneuraOuIndex YaneuraOuIndex::assume_sorted(std::uint64_t size) {
  YaneuraOuIndex index;
  index.sorted_stretches_.push_back({0, size});
  return index;
}

YaneuraOuIndex YaneuraOuIndex::read_checking(std::istream& file) {
  YaneuraOuIndex index;
  BookCursor cursor(file, 0, BookCursor::kScanChunk);
  try {
    while (cursor.next_position(parse_book_move)) {
      parse_sfen(cursor.sfen());
      index.listed_.emplace_back(hash_of_key(cursor.key()), cursor.offset());
    }
  } catch (const Error& error) {
    throw Error("line {}: {}", cursor.line_number(), error.what());
  }
  std::ranges::sort(index.listed_);
  return index;
}

YaneuraOuIndex YaneuraOuIndex::read_order(std::istream& file, std::uint64_t size,
                                          const std::atomic<bool>& is_cancelled) {
  // Each stretch costs a binary search for every position that is looked up.
  constexpr std::uint64_t kMostStretches = 64;
  const std::uint64_t least_length = size / kMostStretches;
  YaneuraOuIndex index;
  // The present stretch. Its positions are listed until it turns out to be long.
  std::uint64_t begin = 0;
  std::size_t listed_before = 0;
  const auto end_stretch = [&](std::uint64_t end) {
    if (end - begin >= least_length) {
      index.listed_.resize(listed_before);
      index.sorted_stretches_.push_back({begin, end});
    }
    begin = end;
    listed_before = index.listed_.size();
  };
  BookCursor cursor(file, 0, BookCursor::kScanChunk);
  try {
    for (std::string previous; cursor.next_position();) {
      if (is_cancelled) return {};
      const std::string_view key = cursor.key();
      if (key < previous) end_stretch(cursor.offset());
      if (cursor.offset() - begin < least_length) index.listed_.emplace_back(hash_of_key(key), cursor.offset());
      previous = key;
    }
  } catch (const Error& error) {
    throw Error("line {}: {}", cursor.line_number(), error.what());
  }
  end_stretch(size);
  index.listed_.shrink_to_fit();
  std::ranges::sort(index.listed_);
  return index;
}

std::vector<std::uint64_t> YaneuraOuIndex::find(std::istream& file, std::string_view key) const {
  std::vector<std::uint64_t> offsets;
  const std::uint64_t hash = hash_of_key(key);
  auto listed = std::ranges::lower_bound(listed_, std::pair(hash, std::uint64_t{0}));
  for (; listed != listed_.end() && listed->first == hash; ++listed) offsets.push_back(listed->second);

  for (const Stretch& stretch : sorted_stretches_) {
    const auto advance = [&](BookCursor& cursor) { return cursor.next_position() && cursor.offset() < stretch.end; };
    std::uint64_t first = stretch.begin;
    for (std::uint64_t last = stretch.end; first < last;) {
      const std::uint64_t middle = first + (last - first) / 2;
      BookCursor cursor(file, middle);
      if (advance(cursor) && cursor.key() < key) {
        first = cursor.offset() + 1;
      } else {
        last = middle;
      }
    }
    for (BookCursor cursor(file, first); advance(cursor) && cursor.key() == key;) offsets.push_back(cursor.offset());
  }
  std::ranges::sort(offsets);
  return offsets;
}

}  // namespace tokin::book
