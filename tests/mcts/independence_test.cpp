// A search's result depends on its position, history, settings and reused tree, and on nothing else.

#include <fmt/format.h>

#include "mcts/separate_searches.h"
#include "mcts/thread_pool.h"
#include "nn/cache.h"
#include "tests/support/random_games.h"
#include "tests/support/searches.h"

namespace tokin::mcts {
namespace {

// Both are beyond the root's short mate search.
constexpr std::string_view kLongMate = "sfen 9/9/9/8k/9/7P1/9/9/K8 b 4G 1";
constexpr std::string_view kMateInFive = "sfen 8k/l8/9/7P1/9/9/9/9/4K4 b 3Gp 1";

std::string result_of(const Search& search) {
  std::string text = fmt::format("{} playouts", search.playouts());
  for (const RootMove& move : search.root_moves()) {
    text += fmt::format(", {} {} {} {}", to_usi(move.move), move.visits, move.value, move.verdict.plies());
  }
  return text;
}

struct Job {
  Game game;
  Settings settings;
  Limits limits;
};

// Few positions, so that jobs meet what earlier ones have left: in the cache, in the tree, or as a promised mate.
std::vector<Job> random_jobs(unsigned seed, int count) {
  const std::vector<Game> games = {parse_game(kLongMate), parse_game(kMateInFive), test::random_game(seed, 30),
                                   test::random_game(seed, 32), test::random_game(seed, 120)};
  std::mt19937 random(seed);
  const auto one_of = [&](auto... choices) { return std::array{choices...}[random() % sizeof...(choices)]; };
  std::vector<Job> jobs(count);
  for (Job& job : jobs) {
    job.game = games[random() % games.size()];
    job.settings.softmax_temperature = one_of(100, 175, 175);
    job.settings.value_correction = one_of(0, 100);
    job.limits = {.playouts = one_of(1, 60, 400),
                  .may_extend = one_of(false, true),
                  .may_reuse_tree = false,
                  .root_mate_nodes = one_of(0, 20'000),
                  .lines = one_of(1, 1, 3),
                  .tree_bytes = one_of(5'000, 1 << 30)};
  }
  return jobs;
}

// All that a player keeps from one search to the next.
class LoneThread {
 public:
  LoneThread() {
    evaluator_.logit = test::FakeEvaluator::transposing_logit;
    batches_.push_back(cache_.make_batch());
  }

  std::string run(const Job& job) {
    search_.start(job.game, job.settings, job.limits);
    ThreadPool threads(search_, {batches_, evaluator_.batch_size(), 4, nullptr, 0}, [] {});
    while (!search_.is_finished()) std::this_thread::sleep_for(std::chrono::microseconds(100));
    threads.join();
    return result_of(search_);
  }

 private:
  test::FakeEvaluator evaluator_;
  nn::CachedEvaluator cache_{evaluator_, 1 << 20};
  std::vector<std::unique_ptr<nn::Batch>> batches_;
  Search search_;
};

std::vector<std::string> run_in_pool(std::span<const Job> jobs, bool is_wide) {
  test::FakeEvaluator evaluator(8);
  evaluator.logit = test::FakeEvaluator::transposing_logit;
  nn::CachedEvaluator cache(evaluator, 1 << 20);
  SearchPool pool(cache, 1);
  std::vector<std::string> results(jobs.size());
  const auto start = [&](std::size_t index, Search& search) {
    search.start(jobs[index].game, jobs[index].settings, jobs[index].limits);
    return true;
  };
  const auto read = [&](std::size_t index, const Search& search) { results[index] = result_of(search); };
  SeparateSearches{jobs.size(), start, read, is_wide}.run(pool);
  return results;
}

TEST(Independence, AMateIsPromisedOnlyWithinItsGame) {
  const Job proves_a_mate{parse_game(kLongMate), {}, {.playouts = 1, .root_mate_nodes = 100'000}};
  const Job other_game{parse_game(kMateInFive), {}, {.playouts = 1}};
  LoneThread used;
  used.run(proves_a_mate);
  EXPECT_EQ(used.run(other_game), LoneThread().run(other_game));

  used.run(proves_a_mate);
  Job again{proves_a_mate.game, {}, {.playouts = 1}};
  EXPECT_EQ(used.run(again).substr(0, 10), "0 playouts");
  again.limits.may_reuse_tree = false;
  EXPECT_EQ(used.run(again), LoneThread().run(again));
}

TEST(Independence, OfALoneThreadsEarlierSearches) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    LoneThread used;
    for (const Job& job : random_jobs(seed, 30)) ASSERT_EQ(used.run(job), LoneThread().run(job));
  }
}

TEST(Independence, OfTheOtherSearchesInAPool) {
  for (const bool is_wide : {false, true}) {
    const std::vector<Job> jobs = random_jobs(7, 40);
    const std::vector<std::string> together = run_in_pool(jobs, is_wide);
    for (std::size_t index = 0; index < jobs.size(); ++index) {
      ASSERT_EQ(together[index], run_in_pool({&jobs[index], 1}, is_wide)[0]) << index;
    }
  }
}

}  // namespace
}  // namespace tokin::mcts
