#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "engine/rules/position.h"

namespace tokin::book {

struct Entry {
  Move move{};
  // The expected answer, or Move{}.
  Move reply{};
  // From the mover's view.
  int score = 0;
  int depth = 0;
  std::uint64_t count = 1;
  // False if the book leaves the score out, and the 0 above stands for nothing.
  bool has_score = true;

  bool operator==(const Entry&) const = default;
};

// By falling count, then falling score.
inline void sort_best_first(std::vector<Entry>& entries) {
  std::ranges::stable_sort(entries, std::greater(),
                           [](const Entry& entry) { return std::tie(entry.count, entry.score); });
}

// A book's file.
class EntrySource {
 public:
  virtual ~EntrySource() = default;
  // The position's entries as stored: they may be illegal.
  virtual std::vector<Entry> find(const Position& position) = 0;
};

}  // namespace tokin::book
