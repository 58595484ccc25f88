#pragma once

#include <atomic>
#include <cstdint>
#include <istream>
#include <string_view>
#include <utility>
#include <vector>

namespace tokin::book {

// Where the positions of a .db book lie. A long stretch that is sorted is searched on disk and takes no memory. Each
// position outside such stretches takes 16 bytes.
class YaneuraOuIndex {
 public:
  // Takes the whole file for sorted, without reading it.
  static YaneuraOuIndex assume_sorted(std::uint64_t size);
  // Lists every position and checks every line. The Error names the line.
  static YaneuraOuIndex read_checking(std::istream& file);
  // Several times faster, as it looks only at the order of the positions. The result is of no use once `is_cancelled`.
  static YaneuraOuIndex read_order(std::istream& file, std::uint64_t size, const std::atomic<bool>& is_cancelled);

  // The offsets of the sfen lines that may have this book_key(), rising.
  std::vector<std::uint64_t> find(std::istream& file, std::string_view key) const;

 private:
  struct Stretch {
    std::uint64_t begin;
    std::uint64_t end;
  };

  std::vector<Stretch> sorted_stretches_;
  // The hash of a key, and the offset of its line. Sorted.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> listed_;
};

}  // namespace tokin::book
