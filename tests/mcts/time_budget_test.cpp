#include "mcts/time_budget.h"

#include <gtest/gtest.h>

#include <random>

namespace tokin::mcts {
namespace {

constexpr int kNoPlyLimit = 100'000;

// When a search of 100 playouts a millisecond stops, if its two best moves get these shares of them.
std::int64_t time_used(TimeBudget budget, double first, double second, float second_value = 0.4F,
                       const Settings& settings = {}) {
  for (std::int64_t time = 0;; ++time) {
    const auto visits = [&](double share) {
      return static_cast<std::uint32_t>(share * 100 * static_cast<double>(time));
    };
    const std::array root_moves = {RootMove{Move{}, visits(first), 0.5F},
                                   RootMove{Move{}, visits(second), second_value}};
    if (budget.should_stop(time, 100 * time, root_moves, settings)) return time;
  }
}

TEST(TimeBudget, SpendsByHowSettledTheMoveIs) {
  const TimeBudget budget({.main = 61'000}, 60, kNoPlyLimit, {});
  ASSERT_EQ(budget.target(), 3000);
  EXPECT_NEAR(time_used(budget, 1, 0), 1500, 2);
  EXPECT_NEAR(time_used(budget, 0.6, 0.4), 2500, 2);
  EXPECT_NEAR(time_used(budget, 0.5, 0.5), 4500, 2);
  EXPECT_NEAR(time_used(budget, 0.5, 0.5, 0.4F, {.search_extension = false}), 3000, 2);
  EXPECT_EQ(time_used(budget, 0.6, 0.4, 0.6F), budget.limit());
}

TEST(TimeBudget, ExtendsARaceThatIsCloseButDecidedWithinTheTarget) {
  const TimeBudget budget({.main = 61'000}, 60, kNoPlyLimit, {});
  EXPECT_GT(time_used(budget, 0.52, 0.48), budget.target());
}

TEST(TimeBudget, UsesAllOfAByoyomi) {
  const TimeBudget budget({.byoyomi = 1000}, 60, kNoPlyLimit, {.byoyomi_margin = 50});
  EXPECT_EQ(time_used(budget, 1, 0), 950);
  EXPECT_EQ(time_used(budget, 0.5, 0.5), 950);
}

TEST(TimeBudget, StopsEarlyOnlyWhileThatSavesMainTime) {
  const auto used_of = [](std::int64_t main) {
    return time_used(TimeBudget({.main = main, .byoyomi = 1000}, 60, kNoPlyLimit, {.byoyomi_margin = 50}), 1, 0);
  };
  EXPECT_EQ(used_of(1), 951);
  EXPECT_EQ(used_of(300), 1250);
  EXPECT_NEAR(used_of(2050), 550, 2);
}

TEST(TimeBudget, PlaysAForcedMoveAtOnce) {
  TimeBudget budget({.byoyomi = 1000}, 60, kNoPlyLimit, {});
  EXPECT_TRUE(budget.should_stop(1, 1, std::array{RootMove{Move{}, 1, 0.5F}}, {}));
}

// Every move takes the most that it may, and is late on top of that.
TEST(TimeBudget, NeverRunsOutOfTime) {
  std::mt19937 random(1);
  for (int game = 0; game < 3000; ++game) {
    TimeLeft left{.main = static_cast<std::int64_t>(2000 + random() % 600'000)};
    if (game % 3 == 1) left.increment = static_cast<std::int64_t>(100 + random() % 10'000);
    if (game % 3 == 2) left.byoyomi = static_cast<std::int64_t>(100 + random() % 10'000);
    const int lag = game % 3 == 0 ? 3 : 25;
    for (int move = 1; move < 512; move += 2) {
      const std::int64_t used = TimeBudget(left, move, kNoPlyLimit, {}).limit() + lag;
      ASSERT_LE(used, left.total()) << "game " << game << ", move " << move;
      left.main = std::max<std::int64_t>(0, left.main + left.increment - used);
    }
  }
}

}  // namespace
}  // namespace tokin::mcts
