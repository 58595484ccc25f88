#include "mcts/separate_searches.h"

#include "tests/support/searches.h"

namespace tokin::mcts {
namespace {

TEST(SeparateSearches, EachIsStartedOnceAndReadUnlessItWasDeclined) {
  test::FakeEvaluator evaluator(4);
  SearchPool pool(evaluator, 3);
  std::vector<int> starts(50);
  std::vector<std::int64_t> playouts(starts.size());
  const auto start = [&](std::size_t index, Search& search) {
    ++starts[index];
    if (index % 3 != 1) return false;
    search.start(Game(), {}, {.playouts = static_cast<std::int64_t>(index), .may_reuse_tree = false});
    return true;
  };
  const auto read = [&](std::size_t index, const Search& search) { playouts[index] += search.playouts(); };
  SeparateSearches{starts.size(), start, read}.run(pool);
  for (std::size_t index = 0; index < starts.size(); ++index) {
    EXPECT_EQ(starts[index], 1);
    EXPECT_EQ(playouts[index], index % 3 == 1 ? static_cast<std::int64_t>(index) : 0);
  }
}

}  // namespace
}  // namespace tokin::mcts
