#pragma once

#include <cstdint>

#include "engine/rules/hand.h"

namespace tokin::mate {

// What is known about mating from one position within a number of plies.
struct ProofState {
  static constexpr std::uint32_t kInfinite = 0xFFFFFFFF;
  static constexpr int kForever = 0x7FFF;
  static constexpr int kNoCycle = 0x7FFF;

  // Estimates of the work left to prove and to disprove the mate.
  std::uint32_t proof = 1;
  std::uint32_t disproof = 1;
  // A mate holds for every attacker's hand that covers this one, a refutation for every hand that it covers.
  Hand hand;
  // The mate takes at most this many plies; or there is none within this many, which may be kForever.
  std::int16_t plies = 0;
  // A refutation that relies on repeating the position at this ply of the path holds on that path only.
  std::int16_t cycle_ply = kNoCycle;

  static ProofState mate(Hand hand, int plies) { return {0, kInfinite, hand, static_cast<std::int16_t>(plies)}; }
  static ProofState refuted(Hand hand, int plies, int cycle_ply = kNoCycle) {
    return {kInfinite, 0, hand, static_cast<std::int16_t>(plies), static_cast<std::int16_t>(cycle_ply)};
  }

  bool is_mate() const { return proof == 0; }
  bool is_refuted() const { return disproof == 0; }
};

}  // namespace tokin::mate
