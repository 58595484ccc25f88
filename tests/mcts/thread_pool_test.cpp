#include "mcts/thread_pool.h"

#include "nn/cache.h"
#include "tests/support/random_games.h"
#include "tests/support/searches.h"

namespace tokin::mcts {
namespace {

class ThreadPools : public ::testing::Test {
 protected:
  ThreadPools() : batches(4) {
    for (auto& batch : batches) batch = cache.make_batch();
    evaluator.logit = test::FakeEvaluator::transposing_logit;
  }

  // Returns the fault.
  std::string run(const Game& game, Limits limits, mate::Solver* solver = nullptr) {
    limits.tree_bytes = tree_bytes;
    search.start(game, settings, limits);
    ThreadPool threads(search, {batches, evaluator.batch_size(), 4, solver, 1'000'000}, [] {});
    while (!search.is_finished() && threads.fault().empty()) {
      most_bytes = std::max(most_bytes, search.graph().bytes() + search.correction().bytes());
      if (const auto root_moves = search.root_moves(); !root_moves.empty()) check_line(game, root_moves[0].move);
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    threads.join();
    counts = threads.counts();
    test::check_graph(search.graph());
    return threads.fault();
  }

  void solve_root(mate::Solver& solver, std::int64_t nodes) {
    const ThreadPool threads(search, {batches, evaluator.batch_size(), 4, &solver, nodes}, [] {});
    while (!threads.is_solver_done()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  void check_line(const Game& game, Move first) const {
    Position position = game.position();
    for (const Move move : search.line_after(first)) {
      ASSERT_TRUE(is_legal(position, move));
      position.play(move);
    }
  }

  test::FakeEvaluator evaluator{32};
  nn::CachedEvaluator cache{evaluator, 1 << 20};
  std::vector<std::unique_ptr<nn::Batch>> batches;
  Search search;
  Settings settings;
  std::int64_t tree_bytes = 1 << 30;
  std::int64_t most_bytes = 0;
  Counts counts;
};

TEST_F(ThreadPools, ManyThreadsKeepTheBudgetExactly) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const int playouts = 1 + static_cast<int>(seed * seed * 5);
    const Limits limits{.playouts = playouts, .may_extend = seed % 2 == 0, .may_reuse_tree = false};
    ASSERT_EQ(run(test::random_game(seed, 40), limits), "");
    if (search.is_solved()) continue;
    EXPECT_EQ(search.playouts(), search.was_extended() ? playouts * 3 / 2 : playouts);
    EXPECT_EQ(test::root_visits(search), search.playouts());
    EXPECT_EQ(counts.evaluations + counts.cache_hits + counts.verdicts, search.playouts());
  }
}

class ThreadPoolsByCorrection : public ThreadPools, public ::testing::WithParamInterface<int> {
 protected:
  ThreadPoolsByCorrection() { settings.value_correction = GetParam(); }
};
INSTANTIATE_TEST_SUITE_P(Percent, ThreadPoolsByCorrection, ::testing::Values(0, 100));

TEST_P(ThreadPoolsByCorrection, ValuesAreRightInWhicheverOrderBatchesReturn) {
  Game game;
  for (int ply = 0; ply < 3; ++ply) {
    ASSERT_EQ(run(game, {.playouts = 4000}), "");
    test::check_sharp_values(*search.graph().root(), hundredths(Settings().value_sharpness));
    game.play(search.root_moves()[0].move);
  }
}

TEST_F(ThreadPools, TheWidthFollowsTheRootOfTheVisits) {
  ASSERT_EQ(run(Game(), {.playouts = 20}), "");
  EXPECT_EQ(search.width(64), 4 + 20 / 5);
  ASSERT_EQ(run(Game(), {.playouts = 1580}), "");
  EXPECT_EQ(search.width(64), 4 + 40 * 8 / 4);
}

TEST_P(ThreadPoolsByCorrection, SearchesOnAtTheMemoryCap) {
  tree_bytes = 300'000;
  Game game;
  for (int ply = 0; ply < 2; ++ply) {
    ASSERT_EQ(run(game, {.playouts = 12'000}), "");
    EXPECT_EQ(search.playouts(), 12'000);
    game.play(search.root_moves()[0].move);
  }
  // Batches that are under way when the cap is reached still land.
  EXPECT_GT(most_bytes, tree_bytes / 2);
  EXPECT_LT(most_bytes, tree_bytes + 4 * 64 * 400);
}

TEST_F(ThreadPools, ALowerCapStarvesNoSearch) {
  ASSERT_EQ(run(Game(), {.playouts = 20'000}), "");
  tree_bytes = search.graph().bytes() / 10;
  for (int move = 0; move < 20; ++move) {
    ASSERT_EQ(run(Game(), {.playouts = 300}), "");
    EXPECT_EQ(search.playouts(), 300);
  }
  EXPECT_LT(search.graph().bytes(), tree_bytes);
}

TEST_F(ThreadPools, AFaultLeavesASoundTree) {
  for (const int passes : {0, 1, 30}) {
    cache.clear();
    evaluator.passes_before_fault = passes;
    EXPECT_EQ(run(Game(), {.may_reuse_tree = false}), "the fake GPU is lost");
    const std::int64_t visits = test::root_visits(search);
    evaluator.passes_before_fault = 1'000'000;
    EXPECT_EQ(run(Game(), {.playouts = 100}), "");
    EXPECT_EQ(test::root_visits(search), visits + 100);
  }
}

TEST_F(ThreadPools, TheSolverEndsTheSearchWithAWholeLine) {
  mate::Solver solver(1 << 20);
  Game game = parse_game("sfen 9/9/9/8k/9/7P1/9/9/K8 b 4G 1");
  search.start(game, {}, {.playouts = 0});
  solve_root(solver, 10'000'000);
  ASSERT_TRUE(search.is_solved());
  const RootMove best = search.root_moves()[0];
  const std::vector<Move> line = search.line_after(best.move);
  EXPECT_GT(line.size(), 3U);
  EXPECT_EQ(best.verdict, Verdict::proven(Verdict::kWin, static_cast<int>(line.size())));
  for (const Move move : line) game.play(move);
  EXPECT_EQ(game.outcome(), (Outcome{Result::kBlackWins, Ending::kCheckmate}));
}

TEST_F(ThreadPools, TheSolverRemembersOnlyWhileTheSearchContinues) {
  mate::Solver solver(1 << 20);
  const auto solves = [&](std::int64_t nodes, bool may_reuse_tree) {
    search.start(parse_game("sfen 9/9/9/8k/9/7P1/9/9/K8 b 4G 1"), {.tree_mate_nodes = 0},
                 {.playouts = 0, .may_reuse_tree = may_reuse_tree});
    solve_root(solver, nodes);
    return search.is_solved();
  };
  constexpr int kTooFewNodes = 200;
  EXPECT_TRUE(solves(1'000'000, false));
  EXPECT_TRUE(solves(kTooFewNodes, true));
  EXPECT_FALSE(solves(kTooFewNodes, false));
}

TEST_F(ThreadPools, TheSolverKnowsWhetherTheLimitOutranksMate) {
  mate::Solver solver(1 << 20);
  const Game mate_in_three = parse_game("sfen 9/8k/9/7P1/9/9/9/9/K8 b 2G 99");
  for (const bool outranks : {false, true}) {
    search.start(mate_in_three, {.leaf_mate_plies = 0, .draw_ply = 101, .limit_outranks_mate = outranks},
                 {.playouts = 0});
    solve_root(solver, 100'000);
    EXPECT_EQ(search.is_solved(), !outranks);
  }
}

}  // namespace
}  // namespace tokin::mcts
