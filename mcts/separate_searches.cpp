#include "mcts/separate_searches.h"

#include <optional>

namespace tokin::mcts {
namespace {

class NextSearchTask final : public Task {
 public:
  NextSearchTask(const SeparateSearches& searches, std::atomic<std::size_t>& next) : searches_(searches), next_(next) {}

  bool advance(Search& search) override {
    if (index_) searches_.read(*index_, search);
    for (index_ = next_++; *index_ < searches_.count; index_ = next_++) {
      if (searches_.start(*index_, search)) return true;
    }
    return false;
  }

  bool is_wide() const override { return searches_.is_wide; }

 private:
  const SeparateSearches& searches_;
  std::atomic<std::size_t>& next_;
  std::optional<std::size_t> index_;
};

}  // namespace

std::int64_t SeparateSearches::most_at_once(const SearchPool& pool) const {
  // A search starts narrow, so it takes several times as many to fill the batches as its usual width says.
  constexpr int kSurplus = 4;
  return std::min(static_cast<std::int64_t>(count), kSurplus * pool.tasks_to_fill(usual_leaves));
}

void SeparateSearches::run(SearchPool& pool, const std::function<void()>& on_wait) const {
  std::atomic<std::size_t> next = 0;
  pool.run([&] { return std::make_unique<NextSearchTask>(*this, next); }, most_at_once(pool), on_wait, usual_leaves);
}

}  // namespace tokin::mcts
