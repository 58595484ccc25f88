#include "nn/cache.h"

#include <algorithm>

#include "io/prefetch.h"
#include "nn/logit_codes.h"

namespace tokin::nn {

template <class Use>
void CachedEvaluator::try_entry(std::uint64_t key, Use use) {
  Entry& entry = entry_of(key);
  if (entry.taken.test_and_set(std::memory_order_acquire)) return;
  use(entry);
  entry.taken.clear(std::memory_order_release);
}

class CachedEvaluator::CachedBatch final : public Batch {
 public:
  explicit CachedBatch(CachedEvaluator& cache) : cache_(cache), backend_(cache.backend_.make_batch()) {}

  void expect(const Position& position) const override {
    // The second cache line holds most positions' last moves.
    const Entry& entry = cache_.entry_of(position.key());
    prefetch(&entry);
    prefetch(&entry.codes[64]);
  }

  int add(const Position& position, std::span<const Move> moves) override {
    Item item{.key = position.key(), .first_logit = logits_.size(), .move_count = moves.size()};
    bool found = false;
    cache_.try_entry(item.key, [&](const Entry& entry) {
      found = entry.key == item.key && entry.move_count == moves.size() && !moves.empty();
      if (!found) return;
      item.value = entry.value;
      item.best_label = entry.best_label;
      logits_.resize(logits_.size() + moves.size());
      std::ranges::transform(std::span(entry.codes).first(moves.size()), &logits_[item.first_logit], decode_logit);
    });
    if (!found) item.backend_index = backend_->add(position, moves);
    items_.push_back(item);
    return static_cast<int>(items_.size()) - 1;
  }

  int load() const override { return backend_->load(); }
  void submit() override { backend_->submit(); }
  bool is_ready() const override { return backend_->is_ready(); }

  void wait() override {
    backend_->wait();
    for (const Item& item : items_) {
      if (item.backend_index == kHit || item.move_count > Entry::kMostMoves) continue;
      const Evaluation evaluation = backend_->result(item.backend_index);
      cache_.try_entry(item.key, [&](Entry& entry) {
        entry.key = item.key;
        entry.value = evaluation.value;
        entry.best_label = static_cast<std::uint16_t>(evaluation.best_label);
        entry.move_count = static_cast<std::uint16_t>(item.move_count);
        encode_logits(evaluation.logits, entry.codes.data());
      });
    }
  }

  Evaluation result(int index) const override {
    const Item& item = items_[index];
    if (item.backend_index != kHit) return backend_->result(item.backend_index);
    return {item.value, std::span(logits_).subspan(item.first_logit, item.move_count), item.best_label};
  }

  void clear() override {
    backend_->clear();
    items_.clear();
    logits_.clear();
  }

 private:
  static constexpr int kHit = -1;

  struct Item {
    std::uint64_t key;
    std::size_t first_logit;
    std::size_t move_count;
    float value = 0;
    int best_label = 0;
    int backend_index = kHit;
  };

  CachedEvaluator& cache_;
  std::unique_ptr<Batch> backend_;
  std::vector<Item> items_;
  std::vector<float> logits_;
};

CachedEvaluator::CachedEvaluator(Evaluator& backend, std::size_t most_bytes) : backend_(backend) {
  constexpr std::size_t kSecondsToFill = 512;
  const std::size_t useful_entries = kSecondsToFill * backend.attributes().rough_rate;
  entries_ = std::vector<Entry>(std::max<std::size_t>(1, std::min(most_bytes / sizeof(Entry), useful_entries)));
}

std::unique_ptr<Batch> CachedEvaluator::make_batch() { return std::make_unique<CachedBatch>(*this); }

void CachedEvaluator::clear() {
  for (Entry& entry : entries_) entry.move_count = 0;
}

}  // namespace tokin::nn
