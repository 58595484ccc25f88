#include "engine/mate/table.h"

#include <algorithm>
#include <bit>

#include "engine/split_mix.h"

namespace tokin::mate {
namespace {

template <class Slots>
auto& slot_of(Slots& slots, std::uint64_t hash) {
  return slots[(hash >> 32) * slots.size() >> 32];
}

template <class Slot>
void renew_slots(std::vector<Slot>& slots, std::size_t bytes) {
  slots.assign(std::clamp<std::size_t>(bytes / sizeof(Slot), 1, 0xFFFFFFFF), {});
}

std::uint64_t estimate_hash(const NodeKey& key) {
  return key.board ^ scrambled(std::uint64_t{key.hand.bits()} << 16 | key.plies_left);
}

// Whether the first mate, or refutation, says all that the second does.
bool implies(bool is_mate, Hand hand, int plies, Hand other_hand, int other_plies) {
  return is_mate ? other_hand.covers(hand) && plies <= other_plies : hand.covers(other_hand) && plies >= other_plies;
}

}  // namespace

void Table::renew(std::size_t bytes) {
  renew_slots(facts_, bytes / 32 * 20);
  renew_slots(estimates_, bytes / 32 * 11);
  renew_slots(cycles_, bytes / 32);
}

Table::Stamp Table::stamp_for(std::uint64_t work) const {
  return {static_cast<std::uint8_t>(std::bit_width(work | 1)), generation_};
}

int Table::worth(Stamp stamp) const {
  const int age = static_cast<std::uint8_t>(generation_ - stamp.generation);
  return stamp.effort == 0 ? 0 : 512 + stamp.effort - 2 * age;
}

void Table::prefetch([[maybe_unused]] const NodeKey& key) const {
#ifdef __GNUC__
  const FactBucket& facts = slot_of(facts_, key.board);
  __builtin_prefetch(&facts.front());
  __builtin_prefetch(&facts.back());
  __builtin_prefetch(&slot_of(estimates_, estimate_hash(key)));
#endif
}

std::optional<ProofState> Table::find_fact(const NodeKey& key) const {
  const Fact* best = nullptr;
  for (const Fact& fact : slot_of(facts_, key.board)) {
    if (fact.board != key.board || fact.stamp.effort == 0) continue;
    if (!implies(fact.is_mate, fact.hand, fact.plies, key.hand, key.plies_left)) continue;
    if (best == nullptr || (fact.is_mate ? fact.plies < best->plies : fact.plies > best->plies)) best = &fact;
  }
  if (best == nullptr) return std::nullopt;
  return best->is_mate ? ProofState::mate(best->hand, best->plies) : ProofState::refuted(best->hand, best->plies);
}

void Table::store_fact(std::uint64_t board, const ProofState& state, std::uint64_t work) {
  FactBucket& bucket = slot_of(facts_, board);
  const bool is_mate = state.is_mate();
  Stamp stamp = stamp_for(work);
  for (Fact& fact : bucket) {
    if (fact.board != board || fact.stamp.effort == 0 || fact.is_mate != is_mate) continue;
    if (implies(is_mate, state.hand, state.plies, fact.hand, fact.plies)) {
      stamp.effort = std::max(stamp.effort, fact.stamp.effort);
      fact = {};
    }
  }
  *std::ranges::min_element(bucket, {}, [&](const Fact& fact) { return worth(fact.stamp); }) = {
      board, state.hand, static_cast<std::uint16_t>(state.plies), is_mate, stamp};
}

std::optional<ProofState> Table::find_estimate(const NodeKey& key) const {
  const std::uint64_t hash = estimate_hash(key);
  for (const Estimate& estimate : slot_of(estimates_, hash)) {
    if (estimate.check == static_cast<std::uint32_t>(hash) && estimate.stamp.effort != 0) {
      return ProofState{estimate.proof, estimate.disproof};
    }
  }
  return std::nullopt;
}

void Table::store_estimate(const NodeKey& key, const ProofState& state, std::uint64_t work) {
  const std::uint64_t hash = estimate_hash(key);
  const auto check = static_cast<std::uint32_t>(hash);
  Estimate& slot = *std::ranges::min_element(slot_of(estimates_, hash), {}, [&](const Estimate& estimate) {
    return estimate.check == check ? -1 : worth(estimate.stamp);
  });
  Stamp stamp = stamp_for(work);
  if (slot.check == check) stamp.effort = std::max(stamp.effort, slot.stamp.effort);
  slot = {check, state.proof, state.disproof, stamp};
}

std::optional<ProofState> Table::find_cycle(std::uint64_t path, const NodeKey& key) const {
  const Cycle& cycle = slot_of(cycles_, path);
  if (cycle.path != path || cycle.plies < key.plies_left) return std::nullopt;
  return ProofState::refuted(cycle.hand, cycle.plies, cycle.cycle_ply);
}

void Table::store_cycle(std::uint64_t path, const ProofState& state) {
  slot_of(cycles_, path) = {path, state.hand, state.plies, state.cycle_ply};
}

}  // namespace tokin::mate
