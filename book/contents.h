#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "book/writer.h"

namespace tokin::book {

// Any number of books, joined in memory. Each position is held once, whatever its move numbers, and keeps its index.
class Contents {
 public:
  struct Item {
    // Position::key().
    std::uint64_t key;
    // With the lowest move number at which the position was seen.
    std::string sfen;
    // Legal, and each move once. May be empty.
    std::vector<Entry> entries;
    int move_number;
    // Whether a line of an opening list ends here.
    bool ends_line = false;
  };

  // Where a move is already known, the counts add up, and the score is the deeper one, or else the earlier.
  // Returns the position's index.
  std::uint32_t add(const Position& position, std::vector<Entry> entries);
  void add_book(Book& book, const std::function<void(double)>& on_progress);
  // Its moves get no scores.
  void add_line(const Game& line);
  // Only its last position, as a place to deepen from.
  void add_end_of_line(const Game& line);

  // An Apery book has keys in place of positions. This finds those that the even position and the known ones lead to:
  // by a book move, by any move, or by a book move and any reply.
  void find_apery_positions();
  // Only those that are known already, which is enough for writing an Apery book.
  void join_apery_positions();
  // The keys whose positions are unknown. Only Apery's format can hold them.
  std::size_t unknown_positions() const { return by_apery_key_.size(); }
  std::uint64_t illegal_moves() const { return illegal_moves_; }

  std::uint32_t size() const { return static_cast<std::uint32_t>(items_.size()); }
  Item& operator[](std::uint32_t index) { return items_[index]; }
  const Item& operator[](std::uint32_t index) const { return items_[index]; }
  Position position(std::uint32_t index) const;
  std::optional<std::uint32_t> find(std::uint64_t key) const;

  BookSize write(OutputFile& file, Format format) const;

 private:
  // Removes them from by_apery_key_.
  std::vector<Entry> take_apery_entries(const Position& position);
  void look_up_apery_key(const Position& position);
  void look_up_after_any_move(const Position& position);

  std::deque<Item> items_;
  std::unordered_map<std::uint64_t, std::uint32_t> indices_;
  std::unordered_map<std::uint64_t, std::vector<Entry>> by_apery_key_;
  std::uint64_t illegal_moves_ = 0;
};

}  // namespace tokin::book
