#pragma once

#include "mcts/search_pool.h"

namespace tokin::mcts {

// Searches that do not depend on each other. The functions are called from several threads, for each index once.
struct SeparateSearches {
  std::size_t count;
  // Returns false if that one needs no search.
  std::function<bool(std::size_t index, Search&)> start;
  std::function<void(std::size_t index, const Search&)> read;
  bool is_wide = false;
  // About how many leaves each has under way. The more, the fewer searches run at once.
  int usual_leaves = 1;

  std::int64_t most_at_once(const SearchPool& pool) const;
  // `on_wait` is as in SearchPool::run().
  void run(SearchPool& pool, const std::function<void()>& on_wait = {}) const;
};

}  // namespace tokin::mcts
