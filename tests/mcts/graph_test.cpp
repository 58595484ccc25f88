// What sharing nodes adds to a search, and what it must not break: all that depends on the path.

#include <set>
#include <sstream>

#include "tests/support/random_games.h"
#include "tests/support/searches.h"

namespace tokin::mcts {
namespace {

// The result of best play under the full rules, by a search of every line up to the move limit: 1, 0 or -1.
class PlainMinimax {
 public:
  PlainMinimax(const Game& game, int move_limit) : history_(game.history()), move_limit_(move_limit) {}

  int after(const Position& position, Move move, int alpha = -1, int beta = 1) {
    const Position next = position.after(move);
    history_.push(next);
    const int result = -at(next, -beta, -alpha);
    history_.pop();
    return result;
  }

 private:
  int at(const Position& position, int alpha, int beta) {
    const MoveList moves = legal_moves(position);
    if (const auto outcome = judge(position, history_.repetition(), !moves.empty(), move_limit_)) {
      return static_cast<int>(2 * points_for(position.mover(), outcome->result)) - 1;
    }
    for (const Move move : moves) {
      alpha = std::max(alpha, after(position, move, alpha, beta));
      if (alpha >= beta) break;
    }
    return alpha;
  }

  History history_;
  int move_limit_;
};

// Mostly a move that returns to an earlier position, and otherwise mostly a check.
Move repetitive_move(const Game& game, std::mt19937& random) {
  const MoveList moves = legal_moves(game.position());
  const std::vector<Move>& played = game.moves();
  if (played.size() >= 2 && random() % 8 != 0) {
    const Move last = played[played.size() - 2];
    if (!last.is_drop() && std::ranges::count(moves, Move::board(last.to(), last.from())) > 0) {
      return Move::board(last.to(), last.from());
    }
  }
  const auto any_move = [&] { return moves[static_cast<int>(random() % moves.size())]; };
  Move move = any_move();
  for (int tries = 0; tries < 10 && !game.position().after(move).in_check(); ++tries) move = any_move();
  return move;
}

std::vector<Move> moves_of(const std::string& line) {
  std::istringstream words(line);
  std::vector<Move> moves;
  for (std::string word; words >> word;) moves.push_back(parse_usi_move(word));
  return moves;
}

class Graphs : public ::testing::Test {
 protected:
  // The policy sees only these lines, and likes the first most.
  void script(const std::vector<std::string>& lines, const std::string& start = "startpos moves") {
    std::map<std::pair<std::uint64_t, std::uint16_t>, float> logits;
    float logit = 20;
    for (const std::string& line : lines) {
      Position position = parse_game(start).position();
      for (const Move move : moves_of(line)) {
        logits.emplace(std::pair(position.key() + position.move_number(), move.bits()), logit);
        position.play(move);
      }
      logit -= 1;
    }
    evaluator.logit = [=](const Position& position, Move move) {
      const auto found = logits.find({position.key() + position.move_number(), move.bits()});
      return found == logits.end() ? 0 : found->second;
    };
    settings.softmax_temperature = 30;
  }

  void run(const Game& game, const Limits& limits, int width = 1) {
    search.start(game, settings, limits);
    counts = test::finish_search(search, evaluator, width);
  }

  const Child& child_after(const std::string& line) {
    const Child* child = nullptr;
    for (const Move move : moves_of(line)) {
      const Children& children = (child != nullptr ? child->node : search.graph().root())->children();
      child = &children.at(std::ranges::find(children, move, &Child::move) - children.begin());
    }
    return *child;
  }

  test::FakeEvaluator evaluator{64};
  Settings settings;
  Search search;
  Counts counts;
};

TEST_F(Graphs, NoPositionIsALeafTwiceAtOneMoveNumber) {
  std::set<std::pair<std::uint64_t, int>> evaluated;
  evaluator.value = [&](const Position& position) {
    evaluated.emplace(position.key(), position.move_number());
    return 0.5F;
  };
  evaluator.logit = test::FakeEvaluator::transposing_logit;
  for (const bool shares : {false, true}) {
    settings.graph_search = shares;
    evaluated.clear();
    run(Game(), {.playouts = 5000});
    test::check_graph(search.graph());
    EXPECT_EQ(counts.evaluations + counts.verdicts, 5000);
    // The root is no leaf.
    EXPECT_EQ(std::ssize(evaluated) == counts.evaluations + 1, shares);
  }
}

TEST_F(Graphs, APathLearnsFromAnother) {
  script({"7g7f 3c3d 2g2f 8c8d 2f2e 8d8e 6i7h 4a3b", "2g2f 3c3d 7g7f"});
  // Only the end of the long line shows that White is better.
  evaluator.value = [](const Position& position) {
    return position.move_number() < 8 ? 0.5F : position.mover() == kBlack ? 0.4F : 0.6F;
  };
  run(Game(), {.playouts = 60});
  const Child& seldom = child_after("2g2f 3c3d 7g7f");
  EXPECT_EQ(seldom.node, child_after("7g7f 3c3d 2g2f").node);
  EXPECT_GT(seldom.node->visits(), seldom.visits);
  EXPECT_NEAR(seldom.value(0), 0.4, 0.02);
}

TEST_F(Graphs, ARepetitionOnOnePathIsNoDrawOnAnother) {
  const std::string repeats = "2h3h 8b7b 3h4h 7b6b 4h3h 6b7b";
  const std::string transposes = "2h5h 8b5b 5h4h 5b6b 4h3h 6b7b";
  evaluator.value = [](const Position&) { return 0.5F; };
  for (const bool repeats_first : {true, false}) {
    script(repeats_first ? std::vector{repeats, transposes} : std::vector{transposes, repeats});
    run(Game(), {.playouts = 10, .may_reuse_tree = false});
    if (repeats_first) {
      ASSERT_EQ(child_after(repeats).verdict, Verdict::assumed_draw(500));
    }
    run(Game(), {.playouts = 500});
    ASSERT_EQ(&child_after(repeats), &child_after(transposes));
    EXPECT_TRUE(child_after(transposes).verdict.is_open());
    EXPECT_NE(child_after(transposes).node, nullptr);
  }
}

TEST_F(Graphs, AMoveLearnsThatItsNodeHasBecomeShared) {
  const PolicyWeights weights(1);
  const auto parent = std::make_unique<Node>(0.5F, MoveRanking({}, {}), weights);
  const auto below = std::make_unique<Node>(0.5F, MoveRanking({}, {}), weights);
  parent->children() = {{.node = below.get(), .visits = 1, .estimate = 0.5F}};
  below->try_add_reference();
  below->prove(Verdict::proven(Verdict::kLoss, 4));
  EXPECT_TRUE(parent->revalue(32, {}, 6));
  EXPECT_EQ(parent->verdict_of_children(), Verdict::proven(Verdict::kWin, 5));
}

TEST_F(Graphs, AWorkerThatIsDroppedInMidBatchLeavesNoReference) {
  evaluator.logit = test::FakeEvaluator::transposing_logit;
  run(Game(), {.playouts = 3000});
  search.start(Game(), settings, {});
  Worker(search).gather(*evaluator.make_batch(), 64);
  test::check_graph(search.graph());
  search.start(Game(), settings, {.may_reuse_tree = false});
  EXPECT_TRUE(test::check_graph(search.graph()).empty());
}

// Few pieces and moves that go to and fro, so that mates, repetitions, perpetual checks and the move limit all meet.
// Each search goes on from the last, in which the same nodes lay on other paths.
TEST_F(Graphs, EveryProofIsTrueUnderTheFullRules) {
  const auto starts = std::to_array<std::string_view>(
      {"sfen 8k/9/6+R2/9/9/9/9/9/K8 b - 1", "sfen 7k1/9/6G1G/9/9/9/9/9/K8 b - 1", "sfen 8k/9/7K1/6G2/9/9/9/9/9 b - 1",
       "sfen 8k/9/7G1/9/9/9/9/+p8/1K7 b - 1",
       "sfen 8k/9/9/9/9/9/9/9/K6+R1 b - 1 moves 2i1i 1a2a 1i2i 2a1a 2i1i 1a2a 1i2i 2a1a"});
  evaluator.logit = [](const Position& position, Move move) { return position.after(move).in_check() ? 2.0F : 0.0F; };
  std::map<Verdict::Kind, int> proofs;
  int with_repetitions = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    Game game = parse_game(starts[seed % starts.size()]);
    settings.draw_ply = 12 + static_cast<int>(random() % 3);
    settings.leaf_mate_plies = static_cast<int>(random() % 2);
    settings.tree_mate_nodes = random() % 2 == 0 ? 0 : 100;
    for (; !game.outcome(settings.draw_ply); game.play(repetitive_move(game, random))) {
      if (settings.draw_ply - game.position().move_number() > 6) continue;
      run(game, {.playouts = 2000, .lines = 1 + static_cast<int>(seed % 4)}, 1 + static_cast<int>(seed % 7));
      PlainMinimax minimax(game, settings.draw_ply);
      for (const RootMove& move : search.root_moves()) {
        if (!move.verdict.is_proven()) continue;
        ASSERT_EQ(2 * move.value - 1, minimax.after(game.position(), move.move)) << seed << " " << to_usi(move.move);
        ++proofs[move.verdict.kind()];
      }
      with_repetitions += static_cast<int>(!game.keys_on_last_repetition().empty());
    }
    test::check_graph(search.graph());
  }
  for (const Verdict::Kind kind : {Verdict::kWin, Verdict::kDraw, Verdict::kLoss}) EXPECT_GT(proofs[kind], 50);
  EXPECT_GT(with_repetitions, 50);
}

TEST_F(Graphs, AFourthOccurrenceIsJudgedByItsPath) {
  // The dragon returns by way of a check, which makes its checks perpetual, or by a quiet move.
  const std::string cycle = " 2i1i 1a2a 1i2i 2a1a";
  const std::string start = "sfen 8k/9/9/9/9/9/9/9/K6+R1 b - 1 moves" + cycle + cycle;
  const std::string checks = "2i1h 1a2b 1h2i 2b1a";
  const std::string pauses = "2i3h 1a2b 3h2i 2b1a";
  script({checks, pauses}, start);
  evaluator.value = [](const Position&) { return 0.5F; };
  run(parse_game(start), {.playouts = 1000});
  EXPECT_EQ(&child_after(checks), &child_after(pauses));
  EXPECT_FALSE(child_after(checks).verdict.is_proven());
  EXPECT_EQ(child_after(checks).node, nullptr);
  const RootMove best = search.root_moves()[0];
  EXPECT_EQ(to_usi(best.move), "2i3h");
  EXPECT_NEAR(best.value, 0.5, 0.05);
}

TEST_F(Graphs, NothingIsReusedAfterAThirdOccurrence) {
  const std::string cycle = "2h3h 8b7b 3h2h 7b8b ";
  script({cycle + cycle});
  const Game whole = parse_game("startpos moves " + cycle + cycle);
  Game game;
  for (const Move move : whole.moves()) {
    run(game, {.playouts = 50});
    game.play(move);
    search.start(game, settings, {});
    EXPECT_EQ(search.graph().root() == nullptr, game.moves() == whole.moves());
  }
}

TEST_F(Graphs, APrunedMoveKeepsWhatItKnew) {
  Node successor(0.9F, MoveRanking({}, {}), PolicyWeights(1));
  Child child{.node = &successor, .visits = 100, .estimate = 0.6F};
  child.read_node(1);
  EXPECT_FLOAT_EQ(child.value(0), (99 * 0.6F + 0.1F) / 100);
}

TEST(NodeTables, FindWhatASetHolds) {
  const PolicyWeights weights(1);
  const std::array<Move, 1> moves{};
  const std::array<float, 1> logits{};
  std::mt19937_64 random(1);
  // Few different tags, so that runs are long and wrap around the end.
  std::vector<std::uint64_t> keys(600);
  for (std::uint64_t& key : keys) key = random() | (random() % 2 == 0 ? 0xFFFFFFF0'00000001 : 1);
  NodeTable table;
  std::map<std::uint64_t, Node*> expected;
  for (int step = 0; step < 30'000; ++step) {
    if (step == 20'000) table.prepare_for(1'000'000);
    const std::uint64_t key = keys[random() % keys.size()];
    Node*& node = expected[key];
    ASSERT_EQ(table.find(key, 2), nullptr);
    ASSERT_EQ(table.find(key, 1), node);
    const bool is_filling = step / 5000 % 2 == 0;
    if (node == nullptr && is_filling) {
      node = table.insert(new Node(0.5F, MoveRanking(moves, logits), weights, key));
    } else if (node != nullptr && (!is_filling || step % 4 == 0)) {
      table.erase(node);
      delete std::exchange(node, nullptr);
    }
  }
  for (const auto& [key, node] : expected) delete node;
}

}  // namespace
}  // namespace tokin::mcts
