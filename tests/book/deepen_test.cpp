#include "book/deepen.h"

#include <map>

#include "engine/formats/score.h"
#include "engine/formats/sfen.h"
#include "tests/support/errors.h"
#include "tests/support/fake_evaluator.h"

namespace tokin::book {
namespace {

// Adds each move of the line with that score, which minimax is to replace.
void add_scored_line(Contents& contents, const std::string& text, int score) {
  const Game line = parse_game(text);
  Position position = line.start();
  for (const Move move : line.moves()) {
    contents.add(position, {{.move = move, .score = score}});
    position.play(move);
  }
}

Entry last_entry_of(const Contents& contents, const std::string& text) {
  const Game line = parse_game(text);
  Position position = line.start();
  for (const Move move : std::span(line.moves()).first(line.moves().size() - 1)) position.play(move);
  const std::vector<Entry>& entries = contents[contents.find(position.key()).value_or(0)].entries;
  return entries.at(std::ranges::find(entries, line.moves().back(), &Entry::move) - entries.begin());
}

TEST(BookGraph, ATranspositionSharesItsValue) {
  Contents contents;
  add_scored_line(contents, "startpos moves 7g7f 3c3d 2g2f", 5);
  add_scored_line(contents, "startpos moves 2g2f 3c3d 7g7f 8c8d", -40);
  Graph(contents, 0).back_up();
  const Entry entry = last_entry_of(contents, "startpos moves 7g7f");
  EXPECT_EQ(std::tuple(entry.score, entry.depth, to_usi(entry.reply)), std::tuple(40, 3, "3c3d"));
}

TEST(BookGraph, ARepetitionIsADrawThatTheWorseSideTakes) {
  const std::string circle = "startpos moves 2h3h 8b7b 3h2h 7b8b";
  for (const auto& [exit, draw, expected] : {std::array{50, 0, 50}, {-50, 0, 0}, {-50, -80, -50}, {10, 30, 30}}) {
    Contents contents;
    add_scored_line(contents, circle, 500);
    add_scored_line(contents, "startpos moves 7g7f", exit);
    Graph(contents, draw).back_up();
    EXPECT_EQ(last_entry_of(contents, "startpos moves 2h3h").score, expected);
    EXPECT_EQ(
        last_entry_of(contents, "startpos moves 7g7f").count > last_entry_of(contents, "startpos moves 2h3h").count,
        expected == exit);
  }
}

TEST(BookGraph, PerpetualCheckLoses) {
  const std::string start = "8k/9/9/9/9/9/9/7R1/K8 b - 1 moves ";
  Contents contents;
  add_scored_line(contents, start + "2h1h 1a2a 1h2h 2a1a", 0);
  Graph(contents, 0).back_up();
  EXPECT_EQ(last_entry_of(contents, start + "2h1h").score, -kWinningScore);
  add_scored_line(contents, start + "2h1h 1a2a 9i9h", -300);
  Graph(contents, 0).back_up();
  EXPECT_EQ(last_entry_of(contents, start + "2h1h").score, -300);
}

TEST(BookGraph, AMoveThatMatesIsScoredAndNotSearched) {
  const std::string line = "8k/9/8P/9/9/9/9/9/K8 b G 1 moves G*1b";
  Contents contents;
  contents.add(parse_game(line).start(),
               {{.move = parse_usi_move("G*1b"), .has_score = false}, {parse_usi_move("9i9h")}});
  Graph graph(contents, 0);
  graph.back_up();
  EXPECT_EQ(last_entry_of(contents, line).score, kWinningScore);
  const std::vector<SearchedPosition> picked = graph.pick(5, {}, {});
  ASSERT_EQ(picked.size(), 1U);
  EXPECT_FALSE(picked[0].position.in_check());
}

TEST(BookGraph, AnOpeningThatEndsInMateIsNotSearched) {
  Contents contents;
  contents.add_end_of_line(Game(parse_game("8k/9/8P/9/9/9/9/9/K8 b G 1 moves G*1b").position()));
  EXPECT_TRUE(Graph(contents, 0).pick(5, {}, {}).empty());
}

struct Deepening {
  Deepening() { contents.add_end_of_line(Game()); }

  DeepenResult run(mcts::SearchPool& pool, std::int64_t count) {
    Graph graph(contents, 0);
    const auto store = [&](std::string_view /*lines*/, std::int64_t positions) { stored += positions; };
    const DeepenResult result = deepen(graph, pool, count, settings, {}, {store, [](std::int64_t) { return true; }});
    graph.back_up();
    return result;
  }

  DeepenSettings settings{.playouts = 12, .moves = 3};
  Contents contents;
  std::int64_t stored = 0;
};

TEST(Deepen, SearchesEachPositionOnceAndDoesNotDependOnTheThreads) {
  std::vector<std::map<std::string, std::vector<Entry>>> books;
  test::FakeEvaluator evaluator(8);
  mcts::SearchPool pool(evaluator, 3);
  for (int run = 0; run < 2; ++run) {
    Deepening deepening;
    EXPECT_EQ(deepening.run(pool, 150).searched, 150);
    EXPECT_EQ(deepening.stored, 150);
    ASSERT_EQ(deepening.contents.size(), 150U);
    auto& book = books.emplace_back();
    for (std::uint32_t index = 0; index < 150; ++index)
      book[deepening.contents[index].sfen] = deepening.contents[index].entries;
  }
  EXPECT_EQ(books[0], books[1]);
}

TEST(Deepen, RunsOutAtTheLastPly) {
  test::FakeEvaluator evaluator(8);
  mcts::SearchPool pool(evaluator, 1);
  Deepening deepening;
  deepening.settings.leaves.max_ply = 3;
  const DeepenResult result = deepening.run(pool, 100);
  EXPECT_TRUE(result.has_run_out);
  EXPECT_EQ(result.searched, 1 + 3 + 9);
}

TEST(Deepen, StoresWhatItHasWhenTheNetworkFails) {
  test::FakeEvaluator evaluator(8);
  evaluator.passes_before_fault = 100;
  mcts::SearchPool pool(evaluator, 1);
  Deepening deepening;
  EXPECT_ERROR(deepening.run(pool, 1000), "is lost");
  EXPECT_GT(deepening.stored, 10);
}

}  // namespace
}  // namespace tokin::book
