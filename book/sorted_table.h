#pragma once

#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>

#include "book/entry.h"
#include "io/error.h"

namespace tokin::book {

// Throws if the file ends before them.
inline std::string read_bytes_at(std::ifstream& file, std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  file.clear();
  file.seekg(static_cast<std::streamoff>(offset));
  if (!file.read(bytes.data(), std::ssize(bytes))) throw Error("byte {}: the file cannot be read", offset);
  return bytes;
}

// Rows of one size in a file, in the order of their keys.
template <class Key>
struct SortedTable {
  std::ifstream& file;
  std::uint64_t start;
  std::uint64_t rows;
  std::size_t row_bytes;
  Key (*key_of)(std::string_view row);

  std::uint64_t offset(std::uint64_t index) const { return start + index * row_bytes; }
  std::string row(std::uint64_t index) const { return read_bytes_at(file, offset(index), row_bytes); }

  // The first row whose key is not less.
  std::uint64_t lower_bound(const Key& key) const {
    std::uint64_t first = 0;
    for (std::uint64_t last = rows; first < last;) {
      const std::uint64_t middle = first + (last - first) / 2;
      if (key_of(row(middle)) < key) {
        first = middle + 1;
      } else {
        last = middle;
      }
    }
    return first;
  }

  // Checks all of a small table. Of a large one it checks samples, which are enough to tell a book from other files.
  // There must be a row.
  void check_order(std::string_view kind) const {
    constexpr std::uint64_t kSamples = 64;
    const bool is_small = rows * row_bytes <= kMostCheckedBytes;
    const std::string all = is_small ? read_bytes_at(file, start, rows * row_bytes) : "";
    Key previous{};
    for (std::uint64_t step = 0; step < (is_small ? rows : kSamples + 1); ++step) {
      const std::uint64_t index = is_small ? step : (rows - 1) * step / kSamples;
      const Key key = is_small ? key_of(std::string_view(all).substr(index * row_bytes)) : key_of(row(index));
      if (key < previous) throw Error("byte {}: the keys are not sorted, so this is no {} book", offset(index), kind);
      previous = key;
    }
  }
};

}  // namespace tokin::book
