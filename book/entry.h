#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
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
  // False if the book has no score for the move; `score` is then 0.
  bool has_score = true;

  bool operator==(const Entry&) const = default;
};

// By falling count, then falling score.
inline void sort_best_first(std::vector<Entry>& entries) {
  std::ranges::stable_sort(entries, std::greater(),
                           [](const Entry& entry) { return std::tie(entry.count, entry.score); });
}

// A book of up to this size is checked from end to end when it is opened.
constexpr std::uint64_t kMostCheckedBytes = 32 << 20;

// Takes the entries of one position after another, as they are stored: they may be illegal.
struct EntryVisitor {
  std::function<void(const Position&, std::vector<Entry>)> at_position;
  // For Apery's books, which store only a hash of the position.
  std::function<void(std::uint64_t key, std::vector<Entry>)> at_apery_key;
  // From 0 to 1.
  std::function<void(double)> on_progress;
};

// A book's file.
class EntrySource {
 public:
  virtual ~EntrySource() = default;
  // The position's entries as stored: they may be illegal.
  virtual std::vector<Entry> find(const Position& position) = 0;
  // In the file's order. A position may come more than once.
  virtual void read_all(const EntryVisitor& visit) = 0;
  // Until this has returned true, find() can miss a position that is out of order. Throws, once, if the rest of the
  // file cannot be read.
  virtual bool wait_until_complete(std::chrono::milliseconds /*at_most*/) { return true; }
};

}  // namespace tokin::book
