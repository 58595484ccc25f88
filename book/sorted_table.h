#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <future>
#include <string>
#include <string_view>
#include <vector>

#include "io/error.h"
#include "io/files.h"

namespace tokin::book {

// Throws if the file ends before them.
inline std::string read_bytes_at(std::ifstream& file, std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  file.clear();
  file.seekg(static_cast<std::streamoff>(offset));
  if (!file.read(bytes.data(), std::ssize(bytes))) throw Error("byte {}: the file cannot be read", offset);
  return bytes;
}

// Moves another thread's result into `value`, once. False if it is still not ready after that time.
template <class Value>
bool take_when_ready(std::future<Value>& result, std::chrono::milliseconds at_most, Value& value) {
  if (!result.valid()) return true;
  if (result.wait_for(at_most) == std::future_status::timeout) return false;
  value = result.get();
  return true;
}

// Rows of one size in a file, in the order of their keys. Files that were joined or added to have several sorted
// stretches, and each is searched.
template <class Key>
class SortedTable {
 public:
  struct Shape {
    std::uint64_t start;
    // At least 1.
    std::uint64_t rows;
    std::size_t row_bytes;
    Key (*key_of)(std::string_view row);
    // For messages.
    std::string_view kind;

    std::uint64_t offset(std::uint64_t index) const { return start + index * row_bytes; }
  };

  // Reads the order of the first `most_checked_bytes` at once, and that of a longer table on another thread. Throws if
  // it has too many stretches to be a book.
  SortedTable(const std::filesystem::path& path, const Shape& shape, std::uint64_t most_checked_bytes)
      : file_(open_file(path)), shape_(shape) {
    const std::uint64_t checked_rows = std::min(shape.rows, most_checked_bytes / shape.row_bytes);
    starts_ = read_starts(file_, checked_rows);
    if (checked_rows == shape.rows) return;
    // If no thread can start, it runs when it is first waited for.
    all_starts_ = std::async(std::launch::async | std::launch::deferred,
                             [this, file = open_file(path)]() mutable { return read_starts(file, shape_.rows); });
  }
  ~SortedTable() { is_closing_ = true; }

  // As EntrySource's.
  bool wait_until_complete(std::chrono::milliseconds at_most) { return take_when_ready(all_starts_, at_most, starts_); }

  std::string row(std::uint64_t index) { return read_bytes_at(file_, shape_.offset(index), shape_.row_bytes); }

  // Calls visit(row, fraction) for each, in the file's order.
  template <class Visit>
  void for_each_row(Visit&& visit) {
    for (std::uint64_t first = 0; first < shape_.rows; first += kRowsAtOnce) {
      const std::string bytes = read_rows(file_, first, shape_.rows);
      for (std::size_t at = 0; at < bytes.size(); at += shape_.row_bytes) {
        visit(std::string_view(bytes).substr(at, shape_.row_bytes), static_cast<double>(first) / shape_.rows);
      }
    }
  }

  // The first `most` rows with this key, in the file's order.
  std::vector<std::string> rows_with(const Key& key, std::size_t most) {
    std::vector<std::string> found;
    for (std::size_t stretch = 0; stretch < starts_.size(); ++stretch) {
      const std::uint64_t end = stretch + 1 < starts_.size() ? starts_[stretch + 1] : shape_.rows;
      for (std::uint64_t index = lower_bound(key, starts_[stretch], end); index < end && found.size() < most; ++index) {
        std::string bytes = row(index);
        if (shape_.key_of(bytes) != key) break;
        found.push_back(std::move(bytes));
      }
    }
    return found;
  }

 private:
  std::uint64_t lower_bound(const Key& key, std::uint64_t first, std::uint64_t last) {
    while (first < last) {
      const std::uint64_t middle = first + (last - first) / 2;
      if (shape_.key_of(row(middle)) < key) {
        first = middle + 1;
      } else {
        last = middle;
      }
    }
    return first;
  }

  // Up to kRowsAtOnce of those before `end`.
  std::string read_rows(std::ifstream& file, std::uint64_t first, std::uint64_t end) const {
    return read_bytes_at(file, shape_.offset(first), std::min(kRowsAtOnce, end - first) * shape_.row_bytes);
  }

  // The first row of each sorted stretch among the first `rows`.
  std::vector<std::uint64_t> read_starts(std::ifstream& file, std::uint64_t rows) const {
    // In a file that is no book, about every second row begins a stretch.
    const std::uint64_t most_stretches = std::min<std::uint64_t>(kMostStretches, 2 + shape_.rows / 8);
    std::vector<std::uint64_t> starts = {0};
    Key previous{};
    for (std::uint64_t first = 0; first < rows && !is_closing_; first += kRowsAtOnce) {
      const std::string bytes = read_rows(file, first, rows);
      for (std::uint64_t index = 0; index < bytes.size() / shape_.row_bytes; ++index) {
        const Key key = shape_.key_of(std::string_view(bytes).substr(index * shape_.row_bytes));
        if (key < previous) starts.push_back(first + index);
        if (starts.size() > most_stretches) {
          throw Error("byte {}: the keys are not sorted, so this is no {} book", shape_.offset(starts[1]), shape_.kind);
        }
        previous = key;
      }
    }
    return starts;
  }

  static constexpr std::uint64_t kRowsAtOnce = 4096;
  static constexpr std::uint64_t kMostStretches = 256;

  std::ifstream file_;
  Shape shape_;
  std::vector<std::uint64_t> starts_;
  std::atomic<bool> is_closing_ = false;
  // Last, as its destructor waits for the thread.
  std::future<std::vector<std::uint64_t>> all_starts_;
};

}  // namespace tokin::book
