#pragma once

#include <cstdint>
#include <vector>

#include "engine/rules/position.h"

namespace tokin {

// How the latest position relates to the earlier ones.
struct Repetition {
  static constexpr int kEndsGame = 4;

  // How often it has occurred, this time included.
  int occurrences = 1;
  // Whether that side has given check with every move since the first occurrence.
  bool mover_kept_checking = false;
  bool opponent_kept_checking = false;
  // The board has occurred with the mover's hand strictly poorer: the opponent has only given pieces away since.
  bool mover_gained_pieces = false;
};

// The positions of a game or of a line of search, reduced to what the repetition rules need.
class History {
 public:
  // One hand is enough: the board and that hand leave the rest for the other.
  struct Entry {
    std::uint64_t board_key;
    Hand hand;
    bool in_check;

    static Entry of(const Position& position) {
      return {position.board_key(), position.hand(position.mover()), position.in_check()};
    }
  };

  void push(const Entry& entry) { entries_.push_back(entry); }
  void push(const Position& position) { push(Entry::of(position)); }
  void pop(std::size_t count = 1) { entries_.resize(entries_.size() - count); }

  Repetition repetition() const { return repetition_at(static_cast<int>(entries_.size()) - 1); }
  // As it was when `last` moves had been played.
  Repetition repetition_at(int last) const;

 private:
  bool in_check_every_turn(int last, int first) const;

  std::vector<Entry> entries_;
};

}  // namespace tokin
