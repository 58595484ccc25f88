#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "engine/rules/move.h"

namespace tokin::mcts {

// The moves that say what is going on in a position. Positions that share some of them are often misjudged alike.
struct MoveContext {
  Color mover;
  // Move{} stands for one that does not exist.
  Move before_last;
  Move last;
  // The policy's two likeliest.
  Move first_choice;
  Move second_choice;
};

// Adds `shift` to the logarithm of a winning chance's odds.
float shift_odds(float value, float shift);

// Learns, as the search goes, how the network errs in each context: see "Value correction" in docs/search.md. Threads
// use it without locks, so now and then one's update overwrites another's.
class ValueCorrection {
 public:
  // Makes room for a search of this size, in at most a fifth of that search's memory. It forgets what it has learned,
  // unless it `may_keep` that and the table suits. No other thread may be in it.
  void prepare(std::int64_t playouts, std::int64_t search_bytes, bool may_keep = false);
  std::int64_t bytes() const { return std::ssize(entries_) * kEntryBytes; }

  // For shift_odds().
  float shift(const MoveContext& context) const { return sum_of(keys_of(context)); }
  // The network gave a position one value, and a search of `visits` the other.
  void learn(const MoveContext& context, float network_value, float searched_value, std::uint32_t visits);

 private:
  struct alignas(4) Entry {
    // Tells its key from the others that have the same place.
    std::uint16_t tag;
    // In steps of 1 / kStepsInOne.
    std::int16_t shift;
  };
  static constexpr std::int64_t kEntryBytes = sizeof(Entry);
  static constexpr float kStepsInOne = 4096;
  using Keys = std::array<std::uint64_t, 3>;

  static Keys keys_of(const MoveContext& context);
  std::size_t place_of(std::uint64_t key) const { return (key >> 32) * entries_.size() >> 32; }
  float read(std::uint64_t key) const;
  void write(std::uint64_t key, float shift);
  float sum_of(const Keys& keys) const { return read(keys[0]) + read(keys[1]) + read(keys[2]); }

  std::vector<std::atomic<Entry>> entries_;
};

}  // namespace tokin::mcts
