#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

#include "nn/evaluator.h"

namespace tokin::nn {

// Answers positions that it has seen without the back end. Its logits are rounded as logit_codes.h describes, and
// shifted so that the largest is 0, which a softmax does not notice.
class CachedEvaluator final : public Evaluator {
 public:
  // Takes less than `most_bytes` where the back end is too slow to fill them. The back end must outlive the cache.
  CachedEvaluator(Evaluator& backend, std::size_t most_bytes);

  std::unique_ptr<Batch> make_batch() override;
  Attributes attributes() const override { return backend_.attributes(); }
  std::string description() const override { return backend_.description(); }

  std::size_t bytes() const { return entries_.size() * sizeof(Entry); }
  // No batch may be in use.
  void clear();

 private:
  class CachedBatch;

  // Positions with more moves than fit are not cached.
  struct alignas(64) Entry {
    static constexpr std::size_t kMostMoves = 239;

    std::uint64_t key = 0;
    float value = 0;
    std::uint16_t best_label = 0;
    std::uint16_t move_count = 0;
    // Whoever finds it taken does without the entry, so no thread ever waits.
    std::atomic_flag taken;
    std::array<std::uint8_t, kMostMoves> codes{};
  };
  static_assert(sizeof(Entry) == 256);

  Entry& entry_of(std::uint64_t key) { return entries_[(key >> 32) * entries_.size() >> 32]; }
  template <class Use>
  void try_entry(std::uint64_t key, Use use);

  Evaluator& backend_;
  std::vector<Entry> entries_;
};

}  // namespace tokin::nn
