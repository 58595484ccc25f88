#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "book/writer.h"
#include "engine/formats/record.h"

namespace tokin::book {

struct BuildSettings {
  int max_ply = 32;
  int min_count = 1;
  bool winner_only = false;

  template <class Visit>
  void declare(Visit&& visit) {
    visit("Max_Ply", max_ply, 1, Settings::kNoLimit, "The last move number to take.");
    visit("Min_Count", min_count, 1, Settings::kNoLimit, "Leave out moves that were played fewer times.");
    visit("Winner_Only", winner_only, "Take only the moves of each game's winner.");
  }
};

// Counts the moves of games. A move's score is the mean of its recorded ones, if any, and its reply the commonest
// answer.
class Builder {
 public:
  explicit Builder(const BuildSettings& settings) : settings_(settings) {}

  void add(const GameRecord& record);
  BookSize write(OutputFile& file, Format format) const;

 private:
  struct Tally {
    Move move;
    std::uint32_t count = 0;
    std::uint32_t scores = 0;
    std::int64_t score_sum = 0;
  };
  struct Node {
    // With the lowest move number at which the position was seen.
    std::string sfen;
    int move_number = 0;
    std::vector<Tally> tallies;
  };

  std::vector<Entry> entries_of(const Node& node) const;
  Move commonest_move(const Position& position) const;

  BuildSettings settings_;
  // By Position::key().
  std::unordered_map<std::uint64_t, Node> nodes_;
};

}  // namespace tokin::book
