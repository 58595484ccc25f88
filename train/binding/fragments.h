#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/formats/record.h"

// What one file tells about the games that its samples come from. families.h puts the files together.
namespace tokin::train {

// Consecutive samples of one game: a whole record, or one or more entries of hcpe or psv.
struct Fragment {
  // The keys of the positions before its first move and after its last.
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  // Identifies its sample that differs most from the initial position, and so is least likely to be in another game.
  // The top byte counts the squares that differ, and the rest is from the position's key.
  std::uint64_t landmark = 0;
  std::uint32_t samples = 0;
  // How many of Fragments::inner_positions are its own.
  std::uint32_t inner_positions = 0;
  // The upper half of the record's key, unless the fragment is made of entries.
  std::uint32_t record_hash = 0;
  bool is_of_entries = false;
  // Within about two plies of it, where any game may have been.
  bool starts_near_initial_position = false;
  // A missing result counts as a draw, as in hcpe.
  Result result = Result::kDraw;
};

// In the order of the samples.
struct Fragments {
  std::vector<Fragment> list;
  // The keys of the positions between each one's start and end, samples or not.
  std::vector<std::uint64_t> inner_positions;
};

// Takes the records of one file in order. A record of one move is an entry. Where entries are in the order of play,
// forwards or backwards, those of a game become one fragment, even if some are missing.
class FragmentFinder {
 public:
  void add(const GameRecord& record);
  Fragments finish();

 private:
  struct Entry {
    Fragment fragment;
    // By colour.
    std::array<Bitboard, 2> pieces;
    Move move;

    int squares_changed_in(const Entry& other) const;
    bool has_left_its_trace_in(const Entry& later) const;
  };

  void judge_order();
  void flush_entries();

  Fragments found_;
  // The latest entries. Their order is judged a block at a time, since a file may have ordered and shuffled parts.
  std::vector<Entry> block_;
  // The entry that ends the last fragment.
  std::optional<Entry> previous_;
  // Neighbours are of one game if fewer squares than this differ. 0 where the entries are not in the order of play.
  int least_change_between_games_ = 0;
};

}  // namespace tokin::train
