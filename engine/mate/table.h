#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/mate/proof_state.h"

namespace tokin::mate {

// A position as the table sees it.
struct NodeKey {
  std::uint64_t board;
  // The attacker's.
  Hand hand;
  int plies_left;
};

// The df-pn search's memory, of fixed size. Any entry may be forgotten; old and cheap ones go first.
class Table {
 public:
  explicit Table(std::size_t bytes) { renew(bytes); }

  // Forgets everything, and takes this size.
  void renew(std::size_t bytes);
  // Makes all present entries older. They stay valid.
  void age() { ++generation_; }
  void prefetch(const NodeKey& key) const;

  // The shortest known mate within the plies left, or a refutation that reaches as far, from any comparable hand.
  std::optional<ProofState> find_fact(const NodeKey& key) const;
  // `work` is the number of nodes that the entry took to find.
  void store_fact(std::uint64_t board, const ProofState& state, std::uint64_t work);

  // Proof numbers are kept apart by plies left, so that they never feed back into themselves round a cycle.
  std::optional<ProofState> find_estimate(const NodeKey& key) const;
  void store_estimate(const NodeKey& key, const ProofState& state, std::uint64_t work);

  // Refutations by repetition, under a hash of the whole path.
  std::optional<ProofState> find_cycle(std::uint64_t path, const NodeKey& key) const;
  void store_cycle(std::uint64_t path, const ProofState& state);

 private:
  struct Stamp {
    // The work's number of bits; 0 in an empty entry.
    std::uint8_t effort;
    std::uint8_t generation;
  };
  struct Fact {
    std::uint64_t board;
    Hand hand;
    std::uint16_t plies : 15;
    std::uint16_t is_mate : 1;
    Stamp stamp;
  };
  struct Estimate {
    std::uint32_t check;
    std::uint32_t proof;
    std::uint32_t disproof;
    Stamp stamp;
  };
  struct Cycle {
    std::uint64_t path;
    Hand hand;
    std::int16_t plies;
    std::int16_t cycle_ply;
  };
  // All hands of one board share a bucket of facts.
  struct alignas(64) FactBucket : std::array<Fact, 8> {};
  struct alignas(64) EstimateBucket : std::array<Estimate, 4> {};

  Stamp stamp_for(std::uint64_t work) const;
  int worth(Stamp stamp) const;

  std::vector<FactBucket> facts_;
  std::vector<EstimateBucket> estimates_;
  std::vector<Cycle> cycles_;
  std::uint8_t generation_ = 0;
};

}  // namespace tokin::mate
