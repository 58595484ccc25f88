#include "book/opening_maker.h"

#include <set>

#include "engine/formats/sfen.h"
#include "tests/support/searches.h"

namespace tokin::book {
namespace {

TEST(Openings, AreDifferentBalancedAndTheSameOnAnyNumberOfThreads) {
  test::FakeEvaluator evaluator(8);
  const OpeningSettings settings{.count = 20, .plies = 6, .playouts = 30, .move_margin = 200, .max_score = 60};
  std::vector<std::vector<std::string>> lists;
  for (const int threads : {1, 3}) {
    mcts::SearchPool pool(evaluator, threads);
    std::vector<std::string>& list = lists.emplace_back();
    for (const Game& line : make_openings(pool, settings, {}, [](std::size_t) {})) {
      EXPECT_EQ(line.moves().size(), 6U);
      mcts::Search search;
      search.start(line, {}, {.playouts = 120});
      test::finish_search(search, evaluator);
      EXPECT_NEAR(search.root_moves()[0].value, 0.5, 0.021);
      list.push_back(to_sfen(line.position()));
    }
  }
  EXPECT_EQ(lists[0], lists[1]);
  EXPECT_EQ(std::set(lists[0].begin(), lists[0].end()).size(), 20U);
}

}  // namespace
}  // namespace tokin::book
